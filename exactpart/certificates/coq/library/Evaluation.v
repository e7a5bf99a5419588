(** * A formula's value as a quotient of polynomials

    There is a rule for each kind of formula. What a rule asks for is a polynomial's sign, and the
    tactic [from] finds each sign by linear arithmetic alone, from the facts that it is given. *)

Lemma square x : 0 <= x * x.
Proof. nra. Qed.
Lemma positive_square {x} : x <> 0 -> 0 < x * x.
Proof. nra. Qed.
Lemma weakly {x} : 0 < x -> 0 <= x.
Proof. lra. Qed.
Definition positive_times {x y} := Rmult_lt_0_compat x y.
Definition nonnegative_times {x y} := Rmult_le_pos x y.
Definition nonzero_times {x y} := Rmult_integral_contrapositive_currified x y.
Definition times_zero y x := Rmult_eq_0_compat_l y x.

Lemma quotient_sign x N D : D <> 0 -> x * D = N -> (0 < x <-> 0 < N * D) /\ (x < 0 <-> N * D < 0).
Proof. intros HD <-. assert (0 < D * D) by nra. rewrite Rmult_assoc. repeat split; nra. Qed.

Definition computes f c i (N D : R) : Prop := defined f c i /\ D <> 0 /\ value f c i * D = N.

Definition agrees f g c i : Prop := (defined f c i <-> defined g c i) /\ value f c i = value g c i.

(** An equation that gives a name to a value. *)
Definition named (v x : R) : Prop := v = x.
Lemma name x : exists v, named v x.
Proof. now exists x. Qed.

(** What it means for f - g = N/D, that f and g are related, or that they are not. *)
Definition tested r (truth : bool) N D : Prop :=
  match r, truth with
  | Less, true => 0 < - N * D
  | Less, false => 0 <= N * D
  | Equal, true => N = 0
  | Equal, false => N <> 0
  | WholeApart, true => whole (N / D)
  | WholeApart, false => ~ whole (N / D)
  end.

Ltac from facts := generalize facts; clear; cbv beta iota zeta delta [tested W stepped INR]; lra.

Lemma seq_of_seats (c : list nat) : Forall (fun u => u < length c)%nat (seq 0 (length c)).
Proof. apply Forall_forall. now intros u [_ H]%in_seq. Qed.

Section Rules.
  Context {c : list nat} {i : nat}.

  Lemma divided {f N D} : computes f c i N D -> value f c i = N / D.
  Proof. intros (_ & HD & <-). now field. Qed.

  Lemma cancelled g N' D' {f N D} :
    computes f c i N D -> N = g * N' -> D = g * D' -> computes f c i N' D'.
  Proof.
    intros (Def & HD & E) -> ->. apply Rmult_neq_0_reg in HD as [Hg HD]. repeat split; auto.
    apply (Rmult_eq_reg_l g); [lra|easy].
  Qed.

  Lemma divisor_is_nonzero {f N D} : computes f c i N D -> D <> 0.
  Proof. now intros (_ & H & _). Qed.

  Lemma by_literal p q : computes (Constant (Rational (p # q))) c i (IZR p) (IZR (Zpos q)).
  Proof.
    assert (IZR (Zpos q) <> 0) by now apply not_0_IZR. repeat split; [easy|].
    unfold value, real, Q2R. simpl. now field.
  Qed.

  Lemma by_value f {v} : defined f c i -> v = value f c i -> computes f c i v 1.
  Proof. repeat split; [easy|lra..]. Qed.

  Definition by_name {a v} (H : named v (real a)) := by_value (Constant a) I H.
  Definition by_items {n k} (H : state c n k) := by_value Items I (is_n _ _ _ H).
  Definition by_blocks {n k} (H : state c n k) := by_value Blocks I (is_k _ _ _ H).
  Definition by_size {x j} (H : block c i x j) := by_value Size I (is_size _ _ _ _ H).
  Definition by_position {x j} (H : block c i x j) := by_value Position I (is_position _ _ _ _ H).

  Section Arithmetic.
    Context {f g N D N' D'} (F : computes f c i N D) (G : computes g c i N' D').
    Ltac arithmetic := destruct F as (? & ? & <-), G as (? & ? & <-); repeat split; simpl;
      auto with real; try ring.

    Lemma by_plus : computes (Apply Plus f g) c i (N * D' + N' * D) (D * D').
    Proof. arithmetic. Qed.
    Lemma by_minus : computes (Apply Minus f g) c i (N * D' - N' * D) (D * D').
    Proof. arithmetic. Qed.
    Lemma by_times : computes (Apply Times f g) c i (N * N') (D * D').
    Proof. arithmetic. Qed.
    Lemma by_over : N' <> 0 -> computes (Apply Over f g) c i (N * D') (D * N').
    Proof.
      destruct F as (? & ? & <-), G as (? & ? & <-). intros [? ?]%Rmult_neq_0_reg.
      repeat split; simpl; auto with real. now field.
    Qed.
  End Arithmetic.

  Lemma tested_iff r truth {f g N D} : computes (Apply Minus f g) c i N D ->
    let it := related r (value f c i) (value g c i) in tested r truth N D <->
      if truth then it else ~ it.
  Proof.
    intros H. pose proof (divided H) as Q. destruct H as (_ & HD & E).
    pose proof (quotient_sign _ _ _ HD E) as [_ Sign]. simpl in *.
    assert (N = 0 <-> value f c i = value g c i) by (split; nra).
    destruct r, truth; simpl; rewrite ?Q; try tauto; lra.
  Qed.

  Lemma takes r truth f g yes no {N D} : computes (Apply Minus f g) c i N D ->
    tested r truth N D -> agrees (Branch r f g yes no) (if truth then yes else no) c i.
  Proof.
    intros H Test%(tested_iff r truth H). destruct H as [(? & ? & _) _]. unfold agrees. simpl.
    destruct truth, decide; tauto.
  Qed.

  Lemma by_side {f g N D} : agrees f g c i -> computes g c i N D -> computes f c i N D.
  Proof. unfold computes. now intros [-> ->]. Qed.

  (** Where a formula is known to be defined, no divisor is 0. *)
  Lemma divides {g N D} : computes g c i N D -> value g c i <> 0 -> N <> 0.
  Proof. intros (_ & ? & <-). auto with real. Qed.

  Lemma by_linear_sum {n k} f a b D : state c n k ->
    (forall u x j, block c u x j -> computes f c u (a * x + b) D) ->
      computes (Sum f) c i (a * n + b * k) D.
  Proof.
    intros [-> -> _ N] H.
    assert (Each : forall u, (u < length c)%nat -> computes f c u (a * INR (nth u c O) + b) D)
      by (intros u Hu; eapply H; now split).
    repeat split; [intros u Hu; now apply Each|apply (Each O); destruct c; simpl; easy || lia|].
    simpl. rewrite Rmult_comm, <- total_scale, <- total_linear. apply total_ext.
    intros u [_ Hu]%in_seq. rewrite Rmult_comm. now apply Each.
  Qed.

  Lemma is_one {f N D} : computes f c i N D -> N = D -> computes f c i 1 1.
  Proof. intros H E. apply (cancelled D 1 1 H); lra. Qed.

  Lemma by_ones f : (forall u x j, block c u x j -> computes f c u 1 1) ->
    computes (Product f) c i 1 1.
  Proof.
    intros H. assert (Each : forall u, (u < length c)%nat -> computes f c u 1 1)
      by (intros u Hu; eapply H; now split).
    apply by_value; [intros u Hu; now apply Each|]. simpl.
    induction (seq_of_seats c) as [|u l Hu _ IH]; simpl; [easy|].
    destruct (Each u Hu) as (_ & _ & ?). rewrite <- IH. lra.
  Qed.

  Lemma sole_block {n k} : state c n k -> k - 1 = 0 -> block c 0 n 1.
  Proof.
    intros [-> -> _ _] K%Rminus_diag_uniq%(INR_eq _ 1). destruct c as [|m [|]]; try easy.
    split; simpl; auto.
  Qed.

  Lemma by_sole_block {f n k N D} : state c n k -> k - 1 = 0 -> computes f c 0 N D ->
    computes (Product f) c i N D.
  Proof.
    intros [_ -> _ _] K%Rminus_diag_uniq%(INR_eq _ 1) (? & ? & <-). unfold computes. simpl.
    rewrite K. repeat split; simpl; [intros [|]; easy || lia|easy|ring].
  Qed.
End Rules.

(** ** Values that get a name, with what is known of them *)

Lemma a_floor {f c i N D} : computes f c i N D -> exists z, whole z /\
  0 <= (N - z * D) * D /\ 0 < ((z + 1) * D - N) * D /\
  forall g c i, computes g c i N D -> computes (Floor g) c i z 1.
Proof.
  intros (_ & HD & _). exists (IZR (Int_part (N / D))). pose proof (base_Int_part (N / D)).
  assert (0 < D * D) by nra. assert (E : N * D = N / D * (D * D)) by now field.
  split; [apply whole_IZR|]. split; [nra|]. split; [nra|]. intros g d u G.
  apply by_value; [apply G|]. simpl. now rewrite (divided G).
Qed.

Lemma a_root {f N D} : computes f [] 0 N D -> 0 <= N * D -> exists r, 0 <= r /\ r * r * D - N = 0 /\
  forall g, computes g [] 0 N D -> named r (real (Real (sqrt (value g [] 0)))).
Proof.
  intros F H. pose proof F as (_ & HD & E). destruct (quotient_sign _ _ _ HD E) as [_ Sign].
  exists (sqrt (value f [] 0)). split; [apply sqrt_pos|]. split; [rewrite sqrt_sqrt; lra|].
  intros g G. now rewrite (divided F), (divided G).
Qed.

(** The product of m factors, from x on in steps of h, is v. *)
Definition comes_to h x m v : Prop := has_result (Factors h) x m /\ result (Factors h) x m = v.

Lemma no_factors h x : comes_to h x 0 1.
Proof. unfold comes_to. simpl. rewrite floor_IZR. cbn. repeat split; [apply whole_IZR|lra..]. Qed.

Lemma a_positive_product h x m : 0 <= IZR h -> 0 < x -> whole m -> 0 <= m ->
  exists v, 0 < v /\ comes_to h (x / 1) m v.
Proof.
  intros Hh Hx Whole Hm. exists (above x (IZR h) (Int_part m)). split.
  - unfold above. induction (Z.to_nat _) as [|d]; simpl; [lra|]. pose proof (pos_INR d).
    apply positive_times; nra.
  - replace (x / 1) with x by field. rewrite <- Whole in Hm. apply le_IZR in Hm.
    unfold comes_to. simpl. unfold below. replace (Z.to_nat (- _)) with O by lia.
    simpl. repeat split; [easy|lra..].
Qed.

Definition is_positive f c i : Prop := defined f c i /\ 0 < value f c i.

Lemma positive_by {f c i N D} : computes f c i N D -> 0 < N * D -> is_positive f c i.
Proof. intros (? & HD & E) ?. split; [easy|]. now apply (quotient_sign _ _ _ HD E). Qed.

Lemma positive_over_blocks (adds : bool) f {c n k} : state c n k ->
  (forall u x j, block c u x j -> is_positive f c u) ->
  exists v, 0 < v /\ forall i, computes (if adds then Sum f else Product f) c i v 1.
Proof.
  intros [_ _ _ N] H.
  assert (Each : forall u, (u < length c)%nat -> defined f c u /\ 0 < value f c u)
    by (intros u Hu; eapply H; now split).
  exists (value (if adds then Sum f else Product f) c 0). split.
  - assert (All : Forall (fun u => 0 < value f c u) (seq 0 (length c)))
      by (apply Forall_forall; intros u [_ Hu]%in_seq; now apply Each).
    enough (0 < product (value f c) (seq 0 (length c)) /\
      (seq 0 (length c) <> [] -> 0 < total (value f c) (seq 0 (length c)))) as [? T]
      by (destruct adds; [apply T; now destruct c|easy]).
    induction All as [|u l Hu _ [P T]]; simpl; [split; [lra|easy]|]. split; [nra|]. intros _.
    destruct l; [simpl; lra|]. specialize (T ltac:(easy)). lra.
  - intros i. destruct adds; apply by_value; try easy; intros u Hu; now apply Each.
Qed.

(** ** What a range says *)

Lemma compared truth r f g : has_truth truth (Compare r f g) -> defined (Apply Minus f g) [] 0 /\
  forall N D, computes (Apply Minus f g) [] 0 N D -> tested r truth N D.
Proof. intros (F & G & H). split; [easy|]. intros N D C. now apply (tested_iff r truth C). Qed.

Lemma whole_quotient {N D} : whole (N / D) -> D <> 0 -> exists z, whole z /\ z * D - N = 0.
Proof. exists (N / D). split; [easy|now field]. Qed.

Lemma positive_quotient {z} (Whole : whole z) N D : z * D - N = 0 -> 0 < N * D -> 0 <= z - 1.
Proof.
  intros E H. enough (0 + 1 <= z) by lra. apply whole_less; [apply whole_IZR|easy|].
  replace N with (z * D) in H by lra. pose proof (square D). nra.
Qed.

Lemma not_whole {N z} : ~ whole (N / 1) -> whole z -> z - N <> 0.
Proof. intros H Whole E. apply H. now replace (N / 1) with z by lra. Qed.

Lemma whole_as {x} y : whole x -> x = y -> whole y.
Proof. congruence. Qed.

(** ** Powers and factorials, as their number of factors goes from m to m' *)

Definition moves h x m m' (ratio : R) : Prop := has_result (Factors h) x m ->
  has_result (Factors h) x m' /\ result (Factors h) x m' = result (Factors h) x m * ratio.

Lemma one_more x h z : let next := x + IZR z * h in
  below x h z = below x h (z + 1) * next /\ above x h (z + 1) = above x h z \/
  below x h z = below x h (z + 1) /\ above x h (z + 1) = above x h z * next.
Proof.
  unfold above, below. destruct (Z_lt_le_dec z 0); [left|right]; split; try (f_equal; lia).
  - replace (Z.to_nat (- z)) with (S (Z.to_nat (- (z + 1)))) by lia. simpl.
    rewrite INR_IZR_INZ, Z2Nat.id, opp_IZR, plus_IZR by lia. ring.
  - replace (Z.to_nat (z + 1)) with (S (Z.to_nat z)) by lia. simpl.
    now rewrite INR_IZR_INZ, Z2Nat.id.
Qed.

Lemma some_more x h z d : exists u v, u * v = stepped (x + IZR z * h) h d /\
  below x h z = below x h (z + Z.of_nat d) * u /\ above x h (z + Z.of_nat d) = above x h z * v.
Proof.
  induction d as [|d (u & v & E & -> & Above)]; [exists 1, 1; simpl; rewrite Z.add_0_r; lra|].
  replace (z + Z.of_nat (S d))%Z with (z + Z.of_nat d + 1)%Z by lia. simpl. rewrite <- E.
  set (next := x + IZR z * h + INR d * h).
  destruct (one_more x h (z + Z.of_nat d)) as [[-> ->]|[-> ->]];
    [exists (u * next), v|exists u, (v * next)];
    rewrite Above, ?plus_IZR, <- ?INR_IZR_INZ; unfold next; lra.
Qed.

Lemma moves_by h x z d : let r := stepped (x + IZR z * IZR h) (IZR h) d in
  moves h x (IZR z) (IZR z + INR d) r /\ (r <> 0 -> moves h x (IZR z + INR d) (IZR z) (/ r)).
Proof.
  unfold moves. simpl. rewrite INR_IZR_INZ, <- plus_IZR, !floor_IZR.
  destruct (some_more x (IZR h) z d) as (u & v & <- & -> & ->).
  split; [intros [_ [? ?]%Rmult_neq_0_reg]|intros [? ?]%Rmult_neq_0_reg [_ ?]];
    repeat split; auto using whole_IZR with real; now field.
Qed.

(** The same for the base X/Y and the ratio N/D. *)
Definition shift h X Y m m' N D : Prop := Y <> 0 -> D <> 0 /\ moves h (X / Y) m m' (N / D).

Lemma stepped_over X Y m h d :
  Y <> 0 -> stepped (X / Y + m * h) h d = stepped (X + m * h * Y) (h * Y) d / Y ^ d.
Proof. intros. induction d; simpl; rewrite ?IHd; field; auto using pow_nonzero. Qed.

Lemma up h X Y m m' d : m' = m + INR d ->
  shift h X Y m m' (stepped (X + m * IZR h * Y) (IZR h * Y) d) (Y ^ d).
Proof.
  intros -> HY. split; [now apply pow_nonzero|]. intros H. revert H.
  rewrite <- stepped_over by easy. intros H. pose proof H as [E _]. rewrite <- E in *.
  now apply moves_by.
Qed.

Lemma down h X Y m m' d : m = m' + INR d -> let N := stepped (X + m' * IZR h * Y) (IZR h * Y) d in
  N <> 0 -> shift h X Y m m' (Y ^ d) N.
Proof.
  intros -> N HN HY. split; [easy|]. intros H. pose proof (pow_nonzero Y d HY).
  assert (E : whole m').
  { apply (whole_as _ (whole_plus (proj1 H) (whole_times (whole_IZR (-1)) (whole_INR d)))). ring. }
  replace (Y ^ d / N) with (/ (N / Y ^ d)) by now field. revert H.
  assert (N / Y ^ d <> 0) as Ratio by (apply nonzero_times; auto with real). revert Ratio.
  unfold N. rewrite <- stepped_over, <- E by easy. apply moves_by.
Qed.

Lemma first_divisor h {c i f g X Y m} : computes f c i X Y -> computes g c i m 1 ->
  has_result (Factors h) (value f c i) (value g c i) -> m < 0 -> X - IZR h * Y <> 0.
Proof.
  intros (_ & HY & <-) (_ & _ & <-) [Whole Below] Negative. contradict Below.
  assert (E : value f c i - IZR h = 0) by nra. unfold below. rewrite E.
  assert (Int_part (value g c i) < 0)%Z by (apply lt_IZR; unfold whole in Whole; lra).
  destruct (Z.to_nat _) as [|d] eqn:D; [lia|]. clear. induction d; simpl in *; [|rewrite IHd]; ring.
Qed.

Lemma by_factors {c i h f g X Y m m' v N D} : computes f c i X Y -> computes g c i m' 1 ->
  shift h X Y m m' N D -> comes_to h (X / Y) m v -> computes (Apply (Factors h) f g) c i (v * N) D.
Proof.
  intros F (? & _ & G) Shift [Known <-]. rewrite Rmult_1_r in G.
  destruct (Shift (divisor_is_nonzero F)) as [HD Moves], (Moves Known) as [? E].
  unfold computes. cbn [defined value]. rewrite (divided F), G, E.
  split; [now destruct F|split; [easy|now field]].
Qed.

Lemma by_reciprocal {c i g m N D} : computes g c i m 1 -> 0 <= m ->
  computes (Syntax.factorial g) c i N D -> N <> 0 -> computes (Syntax.over_factorial g) c i D N.
Proof.
  intros (Def & _ & G) Hm ((_ & _ & Whole & _) & _ & <-). rewrite Rmult_1_r in G.
  unfold computes. simpl. rewrite G in *. rewrite <- Whole in Hm. apply le_IZR in Hm.
  replace (Q2R (-1) * m) with (IZR (- Int_part m)) by (rewrite opp_IZR, Whole; lra).
  unfold above, below. rewrite floor_IZR, Z.opp_involutive.
  replace (Z.to_nat (- _)) with O by lia. replace (Q2R 0 - -1) with (Q2R 1) by lra.
  replace (- -1) with 1 by lra. simpl. intros H.
  assert (stepped (Q2R 1) 1 (Z.to_nat (Int_part m)) <> 0) by (intros E; rewrite E in H; lra).
  repeat split; auto using whole_IZR. now field.
Qed.
