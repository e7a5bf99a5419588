(** * The gamma function, which is known by its recurrence alone *)

Section Gamma.
  Context {Euler : gamma_function}.

  (** Gamma(X/Y) = v. *)
  Definition gamma_is (X Y v : R) : Prop := Y <> 0 /\ 0 < X / Y /\ gamma_at (X / Y) = v.

  Lemma gamma_of_1 : gamma_is 1 1 1.
  Proof. unfold gamma_is. replace (1 / 1) with 1 by lra. rewrite gamma_at_1. lra. Qed.

  Lemma a_gamma {f c i X Y} : computes f c i X Y -> 0 < X * Y -> exists v, 0 < v /\ gamma_is X Y v.
  Proof.
    intros F Sign. destruct (positive_by F Sign) as [_ H]. rewrite (divided F) in H.
    exists (gamma_at (X / Y)). repeat split; [now apply gamma_positive|apply F|easy].
  Qed.

  Lemma gamma_up x d : 0 < x -> gamma_at (x + INR d) = gamma_at x * stepped x 1 d.
  Proof.
    intros H. induction d as [|d IH]; [simpl; rewrite Rplus_0_r; ring|]. pose proof (pos_INR d).
    rewrite S_INR, <- Rplus_assoc, gamma_recurrence, IH by lra. simpl. ring.
  Qed.

  Lemma gamma_down x d : 0 < x - INR d -> gamma_at x = gamma_at (x - INR d) * stepped (x - 1) (- 1) d.
  Proof.
    induction d as [|d IH]; [simpl; rewrite Rminus_0_r; lra|]. rewrite S_INR. intros H.
    rewrite IH by lra. replace (x - INR d) with (x - (INR d + 1) + 1) at 1 by ring.
    rewrite gamma_recurrence by easy. simpl. ring.
  Qed.

  (** Gamma(x + m) is Gamma(x) times the rising factorial, also for m < 0. *)
  Lemma gamma_shifted x m v : 0 < x -> 0 < x + m -> comes_to 1 x m v ->
    gamma_at (x + m) = gamma_at x * v.
  Proof.
    intros Hx Hm [[Whole Below] <-]. simpl. revert Hm Below.
    replace (x + m) with (x + IZR (Int_part m)) by now rewrite Whole.
    generalize (Int_part m). unfold above, below. intros z.
    destruct (Z_le_gt_dec 0 z).
    - replace (Z.to_nat (- z)) with O by lia. intros _ _.
      replace (IZR z) with (INR (Z.to_nat z)) by now rewrite INR_IZR_INZ, Z2Nat.id.
      rewrite gamma_up by easy. simpl. field.
    - replace (Z.to_nat z) with O by lia. replace (x + IZR z) with (x - INR (Z.to_nat (- z)))
        by (rewrite INR_IZR_INZ, Z2Nat.id, opp_IZR by lia; ring).
      replace (- (1)) with (- 1) by lra. intros ->%gamma_down ?. simpl. now field.
  Qed.

  Lemma by_gamma {f c i X Y X' Y' v m N D} : computes f c i X' Y' -> gamma_is X Y v ->
    shift 1 X Y 0 m N D -> 0 < X' * Y' -> X' * Y = (X + m * Y) * Y' ->
    computes (RealGamma.Gamma f) c i (v * N) D.
  Proof.
    intros F (HY & Start & <-) [HD Moves]%(fun H => H HY) Sign E.
    destruct (positive_by F Sign) as [Def Positive], (no_factors 1 (X / Y)) as [None One].
    apply Moves in None. rewrite One in None.
    assert (Is : value f c i = X / Y + m).
    { destruct F as (_ & ? & <-). apply (Rmult_eq_reg_r (Y' * Y)); [|auto with real].
      rewrite <- Rmult_assoc, E. now field. }
    repeat split; try easy. simpl. rewrite Is in *.
    rewrite (gamma_shifted _ _ _ Start Positive None). now field.
  Qed.
End Gamma.
