(** * Lemma 8 in both directions, for n items and for all n

    The definitions and the proof that its conditions are enough are the package's own, in
    exactpart/verification/coq/library. Here they are shown to be needed. *)

(** ** The labels' names play no part *)

Section Relabelling.
  Variable f : nat -> nat.
  Hypothesis injective : forall x y, f x = f y -> x = y.

  Lemma index_map x l : index (f x) (map f l) = index x l.
  Proof.
    induction l as [|y l IH]; [easy|]. simpl. rewrite IH.
    destruct (Nat.eqb_spec (f x) (f y)) as [E%injective|], (Nat.eqb_spec x y); congruence.
  Qed.

  Lemma relabelled p s : blocks (map f s) = map f (blocks s) /\ sizes (map f s) = sizes s /\
    law p (map f s) = law p s.
  Proof.
    induction s as [|x s (Blocks & Sizes & Law)]; [easy|]. cbn [map blocks sizes law]. unfold seat.
    rewrite Blocks, Sizes, Law, index_map, map_length. destruct (_ <? _)%nat; now rewrite ?map_app.
  Qed.
End Relabelling.

(** Two labels that occur equally often can be exchanged. *)
Lemma exchange p x y s : times s x = times s y ->
  exists t, Permutation s t /\ law p (x :: s) = law p (y :: t).
Proof.
  intros E. set (f z := if (z =? x)%nat then y else if (z =? y)%nat then x else z).
  assert (Cases : forall z, (z = x /\ f z = y \/ z = y /\ f z = x \/ z <> x /\ z <> y /\ f z = z)).
  { intros z. unfold f. destruct (Nat.eqb_spec z x), (Nat.eqb_spec z y); lia. }
  assert (Injective : forall u v, f u = f v -> u = v)
    by (intros u v; generalize (Cases u) (Cases v); lia).
  exists (map f s). split.
  - apply (Permutation_count_occ Nat.eq_dec). intros z.
    replace z with (f (f z)) at 2 by (generalize (Cases z) (Cases (f z)); lia).
    rewrite <- (count_occ_map f Nat.eq_dec Nat.eq_dec Injective).
    destruct (Cases z); intuition congruence.
  - replace y with (f x) by (generalize (Cases x); lia). symmetry.
    apply (relabelled f Injective p (x :: s)).
Qed.

(** ** The blocks can appear in any order *)

Lemma blocks_in_order l : NoDup l -> blocks (rev l) = l.
Proof.
  induction l as [|x l IH] using rev_ind; [easy|]. intros [H New]%NoDup_remove.
  rewrite app_nil_r in *.
  rewrite rev_unit, blocks_cons, IH by easy. now destruct in_dec.
Qed.

Lemma firsts_and_rest s : exists rest, Permutation s (rest ++ blocks s).
Proof.
  induction s as [|x s [rest IH]]; [now exists []|]. rewrite blocks_cons. destruct in_dec.
  - exists (x :: rest). now constructor.
  - exists rest. rewrite app_assoc, <- Permutation_cons_append. now constructor.
Qed.

Lemma reordered s l : Permutation (blocks s) l -> exists t, Permutation s t /\ blocks t = l.
Proof.
  intros Perm. destruct (firsts_and_rest s) as [rest Rest]. exists (rest ++ rev l).
  split; [now rewrite <- Permutation_rev, <- Perm|].
  assert (Old : forall x, In x rest -> In x l)
    by (intros x H; rewrite <- Perm, in_blocks, Rest; auto with datatypes).
  clear Rest. induction rest as [|x rest IH];
    [apply blocks_in_order; rewrite <- Perm; apply blocks_differ|].
  cbn [app]. rewrite blocks_cons, IH by auto with datatypes.
  destruct in_dec as [|[]]; auto with datatypes.
Qed.

(** ** Each condition is needed *)

Section Needed.
  Variables (n : nat) (p : rule) (s : partition).
  Hypothesis Exchangeable : exchangeable_up_to n (law p).
  Hypothesis Reached : law p s <> 0.

  Lemma needs_probability : (length s < n)%nat -> probability_at p (sizes s).
  Proof.
    intros Hn. pose proof (nonnegative _ _ Exchangeable s ltac:(lia)). split.
    - intros i [x <-]%label_of_seat. pose proof (nonnegative _ _ Exchangeable (x :: s) Hn).
      simpl in *. nra.
    - destruct (fresh_label s) as [new New].
      pose proof (addition_rule _ _ Exchangeable s new Hn New) as Sum.
      rewrite children in Sum by easy. nra.
  Qed.

  Lemma needs_balance : (S (length s) < n)%nat -> balance_at p (sizes s).
  Proof.
    intros Hn i j [x <-]%label_of_seat [y <-]%label_of_seat.
    destruct (in_dec Nat.eq_dec x (s)) as [|Hx];
      [|destruct (in_dec Nat.eq_dec y s); [|now rewrite !seat_new]];
      pose proof (ignores_order _ _ Exchangeable (y :: x :: s) _ Hn (perm_swap x y s)) as Swap;
      cbn [law sizes] in Swap; rewrite !seat_after in Swap
        by tauto; apply (Rmult_eq_reg_l (law p s)); easy || lra.
  Qed.

  Lemma needs_symmetry : (length s < n)%nat -> symmetry_at p (sizes s).
  Proof.
    intros Hn d i j Perm [x <-]%label_of_seat Hj Alike.
    rewrite sizes_count in Perm. symmetry in Perm.
    apply Permutation_map_inv in Perm as (l & -> & Perm).
    destruct (reordered s l Perm) as (t & Same & <-).
    pose proof (proj1 (Permutation_count_occ Nat.eq_dec _ _) Same) as Counts.
    rewrite (map_ext _ _ Counts), <- sizes_count in *. destruct (label_of_seat t j Hj) as [y <-].
    rewrite !size_of_seat, <- Counts in Alike. destruct (exchange p x y s Alike) as (u & Other & E).
    rewrite <- (ignores_order _ _ Exchangeable (y :: s) (y :: u)),
      (ignores_order _ _ Exchangeable (y :: s) (y :: t)) in E by auto.
    cbn [law] in E. rewrite <- (ignores_order _ _ Exchangeable s t) in E by (easy || lia).
    now apply (Rmult_eq_reg_l (law p s)).
  Qed.
End Needed.

Theorem lemma_8 n p : exchangeable_up_to n (law p) <-> conditions n p.
Proof.
  split; [|apply lemma_8_sufficient]. intros H c (s & <- & Reached)%reached. rewrite items_sizes.
  split; [split|]; eauto using needs_probability, needs_balance, needs_symmetry.
Qed.

Theorem lemma_8_for_all_n p : exchangeable_law (law p) <->
  forall c, reachable p c -> probability_at p c /\ balance_at p c /\ symmetry_at p c.
Proof.
  split; intros H; [|intros n; apply lemma_8; intros c R%H; tauto].
  intros c R. destruct (proj1 (lemma_8 _ p) (H (2 + list_sum c)%nat) c R) as [First Second].
  destruct First; auto with arith.
Qed.

(** ** The definitions mean what they should

    The addition rule lists each set partition once, so their probabilities sum to 1. *)

Definition children_of (s : partition) := map (fun x => x :: s) (blocks s ++ [S (list_max s)]).
Fixpoint set_partitions n :=
  match n with O => [[]] | S n => flat_map children_of (set_partitions n) end.

Example bell_numbers :
  map (fun n => length (set_partitions n)) (seq 0 7) = [1; 1; 2; 5; 15; 52; 203]%nat.
Proof. reflexivity. Qed.

Theorem sums_to_1 P n : exchangeable_law P -> total P (set_partitions n) = 1.
Proof.
  intros H. induction n as [|n <-]; simpl; [rewrite (starts_at_1 _ _ (H O)); ring|].
  induction (set_partitions n) as [|s l IH]; [easy|]. simpl. rewrite total_app, IH. f_equal.
  unfold children_of. rewrite total_map. apply (addition_rule _ _ (H _) s _ (le_n _)), above_all.
Qed.
