(** * Proposition 9: only linear weights are exchangeable

    A block of size m has the weight f m > 0, and a new block the weight alpha > 0. *)

Definition by_size (f : nat -> R) (alpha : R) : rule :=
  started (normalised (fun c i => if (i <? length c)%nat then f (nth i c O) else alpha)).

(** The restaurant's weights, times a > 0, are exchangeable. *)
Lemma restaurant a alpha : 0 < a -> 0 < alpha ->
  exchangeable_law (law (by_size (fun m => a * (1 * INR m + 0)) alpha)).
Proof.
  intros Ha Halpha. apply (linear_rule (fun _ _ => a) (fun _ _ => alpha) 1 0).
  intros s n k _ [-> -> _ _] _. pose proof (pos_INR (list_sum (sizes s))).
  assert (Total : 0 < W (fun _ _ => a) (fun _ _ => alpha) 1 0 (INR (list_sum (sizes s)))
    (INR (length (sizes s))))
    by (unfold W; nra).
  split; [unfold balanced, W; lra|]. split; [lra|]. intros i _.
  change (fun c i => if _ :
    bool then _ else alpha) with (linear_weight (fun _ _ => a) (fun _ _ => alpha) 1 0).
  unfold normalised. rewrite total_weight. split; [|easy]. apply Rmult_le_pos; [|auto with real].
  unfold linear_weight. pose proof (pos_INR (nth i (sizes s) O)). destruct (_ <? _)%nat; nra.
Qed.

(** The law of n items reads f only at 1, ..., n - 1. *)
Lemma reads_below n f g alpha : (forall m, (1 <= m < n)%nat -> f m = g m) ->
  forall s, (length s <= n)%nat -> law (by_size f alpha) s = law (by_size g alpha) s.
Proof.
  intros E. induction s as [|x s IH]; [easy|]. cbn [law length]. intros Hn. rewrite IH by lia.
  f_equal.
  pose proof (filled_sizes s) as F. rewrite <- items_sizes in Hn.
  destruct (sizes s) as [|m c]; [easy|].
  assert (Same : forall i, (if (i <? length (m :: c))%nat then f (nth i (m :: c) O) else alpha) =
                           (if (i <? length (m :: c))%nat then g (nth i (m :: c) O) else alpha)).
  { intros i. destruct (Nat.ltb_spec i (length (m :: c))) as [Hi|]; [|easy]. apply E.
    pose proof (size_bounds _ F i). pose proof (proj1 (filled_seat _ i F) Hi). lia. }
  unfold by_size, started, normalised. now rewrite Same, (total_ext _ _ _ (fun i _ => Same i)).
Qed.

Section Proposition9.
  Variables (f : nat -> R) (alpha : R).
  Hypothesis f_positive : forall m, 0 < f (S m).
  Hypothesis alpha_positive : 0 < alpha.
  Let p := by_size f alpha.

  Lemma one_block m : reachable p [S m].
  Proof.
    induction m as [|m IH]; [apply (by_seat p [] O (at_first p)); simpl; auto with real|].
    apply (by_seat p [S m] O IH); [lia|]. pose proof (f_positive m). unfold p, by_size, normalised.
    simpl.
    apply Rgt_not_eq, Rdiv_lt_0_compat; lra.
  Qed.

  (** After one block, the next two items may join it and open another in either order. *)
  Lemma additive m : balance_at p [S m] -> f (S (S m)) = f (S m) + f 1%nat.
  Proof.
    intros Balance. specialize (Balance O 1%nat (le_S _ _ (le_n _)) (le_n _)).
    unfold p, by_size, normalised in Balance. simpl in Balance.
    pose proof (f_positive m). pose proof (f_positive O). pose proof (f_positive (S m)).
    enough (/ (f (S (S m)) + (alpha + 0)) = / (f (S m) + (f 1%nat + (alpha + 0)))) as E
      by (apply (f_equal Rinv) in E; rewrite !Rinv_inv in E; lra).
    apply (Rmult_eq_reg_l (f (S m) * alpha / (f (S m) + (alpha + 0)))); [lra|].
    apply Rgt_not_eq, Rdiv_lt_0_compat; nra.
  Qed.

  Theorem proposition_9 n :
    exchangeable_up_to n (law p) <-> forall m, (1 <= m < n)%nat -> f m = INR m * f 1%nat.
  Proof.
    split.
    - intros Conditions%lemma_8. induction m as [|[|m] IH]; intros Hm; [lia|simpl; ring|].
      rewrite additive, IH, !S_INR; [ring|lia|]. apply (Conditions _ (one_block m)). simpl. lia.
    - intros Linear.
      destruct (restaurant _ _ (f_positive O) alpha_positive n) as [_ Sign Sum Order].
      pose proof (reads_below n f (fun m => f 1%nat * (1 * INR m + 0)) alpha) as E.
      specialize (E ltac:(intros m Hm; rewrite (Linear m Hm); ring)). fold p in E. split; [easy|..].
      + intros s Hs. rewrite E; auto.
      + intros s new Hs New. rewrite E, <- (Sum s new) by (easy || lia). apply total_ext. auto.
      + intros s t Hs Perm. rewrite !E by (now rewrite <- ?Perm). auto.
  Qed.

  Theorem proposition_9_for_all_n :
    exchangeable_law (law p) <-> forall m, (1 <= m)%nat -> f m = INR m * f 1%nat.
  Proof.
    split; [intros H m Hm; apply (proposition_9 (S m)); auto|intros H n; apply proposition_9;
      intuition].
  Qed.
End Proposition9.
