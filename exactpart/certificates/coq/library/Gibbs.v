(** * Rules whose weights are linear in the block's size

    With n items in k blocks, a block of size x weighs A(n, k) (s x + t), and a new one B(n, k).
    Lemma 8 then comes down to a few polynomial conditions on A and B. *)

(** ** What is true of the block sizes of any partition *)

Definition filled (c : list nat) : Prop := Forall (lt 0) c.

Lemma filled_grow c : filled c -> forall i, filled (grow c i).
Proof. induction 1; intros [|i]; simpl; constructor; auto. apply IHForall. Qed.

Lemma filled_sizes s : filled (sizes s).
Proof. induction s; [constructor|now apply filled_grow]. Qed.

Lemma filled_seat c i : filled c -> (i < length c <-> 0 < nth i c 0)%nat.
Proof. intros H. revert i. induction H; intros [|i]; simpl; rewrite <- ?IHForall; lia. Qed.

Lemma length_join c : forall i, (i < length c)%nat -> length (grow c i) = length c.
Proof. induction c; intros [|i] H; simpl in *; rewrite ?IHc; lia. Qed.

Lemma length_open c : length (grow c (length c)) = S (length c).
Proof. induction c; simpl; congruence. Qed.

Lemma size_grow c : forall i j, (i <= length c)%nat ->
  nth j (grow c i) O = if (j =? i)%nat then S (nth j c O) else nth j c O.
Proof. induction c; intros [|i] [|j] H; simpl in *; try apply IHc; try destruct j; easy || lia. Qed.

Record state (c : list nat) (n k : R) : Prop := {
  is_n : n = INR (list_sum c);
  is_k : k = INR (length c);
  is_filled : filled c;
  has_blocks : c <> []
}.

(** Block i has the size x and the position j. *)
Record block (c : list nat) (i : nat) (x j : R) : Prop := {
  is_size : x = INR (nth i c O);
  is_position : j = INR (S i);
  is_block : (i < length c)%nat
}.

Lemma size_bounds c : filled c -> forall i,
  (length c <= list_sum c /\ nth i c 0 + length c <= S (list_sum c))%nat.
Proof.
  induction 1 as [|m c Hm _ IH]; intros [|i]; simpl; try lia; [specialize (IH O)|specialize (IH i)];
    lia.
Qed.

Lemma about_state {c n k} : state c n k -> whole n /\ whole k /\ 0 <= k - 1 /\ 0 <= n - k.
Proof.
  intros [-> -> F N]. repeat split; try apply whole_INR.
  - destruct c; [easy|]. cbn [length]. rewrite S_INR. pose proof (pos_INR (length c)). lra.
  - destruct (size_bounds c F O) as [H%le_INR _]. lra.
Qed.

Lemma about_block {c n k i x j} : state c n k -> block c i x j ->
  whole x /\ 0 <= x - 1 /\ 0 <= n - k + 1 - x /\ (k = 1 -> x - n = 0).
Proof.
  intros [-> -> F N] [-> _ Hi]. repeat split; try apply whole_INR.
  - apply (filled_seat c i F), le_INR in Hi. simpl in Hi. lra.
  - destruct (size_bounds c F i) as [_ H%le_INR]. rewrite plus_INR, S_INR in H. lra.
  - intros K%(INR_eq _ 1). destruct c as [|m [|]], i; simpl in *; try lia. rewrite Nat.add_0_r.
    ring.
Qed.

Lemma total_linear a b c : total (fun i => a * INR (nth i c O) + b) (seq 0 (length c))
  = a * INR (list_sum c) + b * INR (length c).
Proof.
  induction c as [|m c IH]; [simpl; ring|]. cbn [length seq]. rewrite <- seq_shift, S_INR.
  simpl. rewrite total_map, IH, plus_INR. ring.
Qed.

(** Two lists of weights are in proportion, if they are so two entries at a time. *)
Lemma common_factor (good : R -> Prop) (w a : nat -> R) k :
  (forall i j, (i <= k -> j <= k ->
     exists l, good l /\ w i = (l * a i)%R /\ w j = (l * a j)%R)%nat) ->
  exists l, good l /\ forall i, (i <= k)%nat -> w i = l * a i.
Proof.
  intros H. destruct (Forall_Exists_dec (fun i => a i = 0) (fun i => Req_EM_T _ _) (seq 0 (S k))) as
    [Z|N].
  - destruct (H k k) as (l & G & _); auto. exists l. split; [easy|]. intros i Hi.
    destruct (H i i) as (m & _ & -> & _); auto. rewrite Forall_forall in Z.
    rewrite Z by (apply in_seq; lia). ring.
  - apply Exists_exists in N as (j & [_ Hj%le_S_n]%in_seq & N).
    destruct (H j j) as (l & G & E & _); auto. exists l. split; [easy|]. intros i Hi.
    destruct (H i j) as (m & _ & -> & E'); auto. f_equal. apply (Rmult_eq_reg_r (a j)); congruence.
Qed.

Section Linear.
  Variables (A B : R -> R -> R) (s t : R).

  Definition W n k := A n k * (s * n + t * k) + B n k.

  (** The number of blocks stops at a whole root of B. And if a singleton beside nothing but
      singletons has the weight 0, then no block ever grows. *)
  Definition invariant n k : Prop :=
    (forall r, whole r -> 0 <= r - 1 -> (forall m, B m r = 0) -> 0 <= r - k) /\
    ((forall m, A m m * (s + t) = 0) -> n - k = 0).

  (** Joining and opening are equally likely in either order, even if one has the weight 0. *)
  Definition balanced n k : Prop :=
    A n k * B (n + 1) k * W (n + 1) (k + 1) = B n k * A (n + 1) (k + 1) * W (n + 1) k /\
    (A n k = 0 -> B n k * A (n + 1) (k + 1) = 0) /\
    (B n k = 0 -> A n k * B (n + 1) k = 0).

  Definition linear_weight : rule := fun c i =>
    let n := INR (list_sum c) in let k := INR (length c) in
    if (i <? length c)%nat then A n k * (s * INR (nth i c O) + t) else B n k.

  Let W_at c := W (INR (list_sum c)) (INR (length c)).
  Let invariant_at c := invariant (INR (list_sum c)) (INR (length c)).
  Let q := started (fun c i => linear_weight c i / W_at c).

  Lemma old_weight c i : (i < length c)%nat ->
    linear_weight c i = A (INR (list_sum c)) (INR (length c)) * (s * INR (nth i c O) + t).
  Proof. intros H%Nat.ltb_lt. unfold linear_weight. now rewrite H. Qed.

  Lemma new_weight c i : i = length c -> linear_weight c i = B (INR (list_sum c)) (INR (length c)).
  Proof. intros ->. unfold linear_weight. now rewrite Nat.ltb_irrefl. Qed.

  Lemma total_weight c : total (linear_weight c) (seats c) = W_at c.
  Proof.
    unfold seats. rewrite seq_S, total_app.
    erewrite total_ext by (intros i [_ H]%in_seq; apply old_weight, H).
    rewrite total_scale, total_linear. simpl. rewrite new_weight by easy. unfold W_at, W. ring.
  Qed.

  Lemma q_is c i : c <> [] -> q c i = linear_weight c i / W_at c.
  Proof. now destruct c. Qed.

  Lemma reachable_filled p c : reachable p c -> filled c.
  Proof. induction 1; [constructor|now apply filled_grow]. Qed.

  Lemma invariant_holds c : reachable q c -> c <> [] -> invariant_at c.
  Proof.
    induction 1 as [|c i R IH Hi Open]; [easy|]. intros _.
    destruct (list_eq_dec Nat.eq_dec c []) as [->|N]; [split; simpl; intros; lra|].
    destruct (IH N) as [Stops Alone]. rewrite q_is in Open by easy.
    assert (Weight : linear_weight c i <> 0) by (contradict Open; rewrite Open; lra).
    unfold invariant_at. rewrite items_grow, S_INR. apply Nat.le_lteq in Hi as [Hi| ->].
    - rewrite length_join by easy. split; [easy|]. intros Shut. contradict Weight.
      assert (St : state c _ _) by now split; [reflexivity..|apply (reachable_filled q)|].
      assert (Bl : block c i _ _) by now split; [reflexivity..|].
      destruct (about_block St Bl) as (_ & Low & High & _). specialize (Alone Shut).
      rewrite old_weight, <- (Shut (INR (length c))) by easy.
      replace (INR (nth i c O)) with 1 by lra.
      f_equal; [f_equal|]; lra.
    - rewrite length_open, S_INR. split; [|intros Shut%Alone; lra]. intros r Hr One Root.
      rewrite new_weight in Weight by easy. specialize (Stops r Hr One Root).
      enough (INR (length c) + 1 <= r) by lra. apply whole_less; auto using whole_INR.
      destruct Stops as [|E]; [lra|]. contradict Weight. rewrite <- (Root (INR (list_sum c))).
      f_equal. lra.
  Qed.

  Lemma q_symmetric c : filled c -> symmetry_at q c.
  Proof.
    intros F d i j Perm Hi Hj E. assert (F' : filled d) by (unfold filled; now rewrite <- Perm).
    pose proof (Permutation_length Perm) as K. destruct c, d; try easy. rewrite !q_is by easy.
    unfold W_at, linear_weight. rewrite <- E, <- (Permutation_list_sum Perm), <- K.
    rewrite (Bool.eq_true_iff_eq (i <? length (n :: c))%nat (j <? length (n :: c))%nat); [easy|].
    rewrite !Nat.ltb_lt. rewrite K at 2. now rewrite !filled_seat, E.
  Qed.

  (** Two seats have the weights u and v. After the other is taken they have u' and v', and after
      they themselves are taken the totals are U and V. *)
  Lemma either_order T u u' U v v' V : u * v' * V = v * u' * U ->
    (u <> 0 -> U <> 0) -> (v <> 0 -> V <> 0) ->
    (u = 0 -> v <> 0 -> u' = 0) -> (v = 0 -> u <> 0 -> v' = 0) ->
      u / T * (v' / U) = v / T * (u' / V).
  Proof.
    intros E HU HV Zu Zv. unfold Rdiv. generalize (/ T). intros T'.
    destruct (Req_EM_T u 0) as [Hu|Hu], (Req_EM_T v 0) as [Hv|Hv];
      [rewrite Hu, Hv|rewrite Hu, Zu|rewrite Hv, Zv|]; try ring; try easy.
    replace (u * T' * (v' * / U)) with (u * v' * V * T' / U / V) by (field; auto). rewrite E.
    field; auto.
  Qed.

  Lemma cancel x y : x * y = 0 -> x <> 0 -> y = 0.
  Proof. intros [|]%Rmult_integral; easy. Qed.

  Lemma q_balanced c : c <> [] -> balanced (INR (list_sum c)) (INR (length c)) ->
    (forall i, (i <= length c)%nat -> linear_weight c i <> 0 -> W_at (grow c i) <> 0) ->
      balance_at q c.
  Proof.
    intros N (Cross & ZeroA & ZeroB) Next.
    assert (Ordered : forall i j, (i < j <= length c)%nat ->
      q c i * q (grow c i) j = q c j * q (grow c j) i).
    { intros i j [Hij Hj]. rewrite !q_is by auto using grow_nonempty.
      assert (Hi : (i < length c)%nat) by lia. pose proof (Next i ltac:(lia)) as Wi.
      pose proof (Next j Hj) as Wj.
      assert (Same : forall u v, u <> v -> (u <= length c -> nth v (grow c u) 0 = nth v c 0)%nat).
      { intros u v ? ?. rewrite size_grow by easy. destruct (Nat.eqb_spec v u); lia. }
      apply Nat.le_lteq in Hj as [Hj| ->]; revert Wi Wj; unfold W_at.
      - rewrite !old_weight, !Same, !items_grow, !length_join by (rewrite ?length_join; lia).
        intros Wi Wj. apply either_order; auto; [ring|..];
          (intros [E|E]%Rmult_integral; rewrite E; intros; [exfalso|]; lra).
      - rewrite !(old_weight _ i), !new_weight, Same, !items_grow, length_open, length_join, !S_INR
          by (rewrite ?length_open, ?length_join; lia).
        set (g := s * _ + t). intros Wi Wj. apply either_order; auto.
        + apply (f_equal (Rmult g)) in Cross. lra.
        + intros [E|E]%Rmult_integral H; [rewrite (cancel _ _ (ZeroA E) H)|rewrite E]; ring.
        + intros E H. apply (cancel _ _ (ZeroB E)). contradict H. rewrite H. ring. }
    intros i j Hi Hj. destruct (Nat.lt_total i j) as [|[->|]]; [|easy|symmetry]; auto.
  Qed.

  (** Let p be any rule which, wherever it gets to, is in proportion to these weights. *)
  Variable p : rule.
  Hypothesis follows : forall x n k, law (started p) x <> 0 -> state (sizes x) n k ->
    invariant n k ->
    balanced n k /\ W n k <> 0 /\
    forall i, (i <= length (sizes x))%nat -> 0 <= p (sizes x) i /\
      p (sizes x) i = linear_weight (sizes x) i / W n k.

  Lemma state_of x : sizes x <> [] ->
    state (sizes x) (INR (list_sum (sizes x))) (INR (length (sizes x))).
  Proof. split; auto using filled_sizes. Qed.

  Lemma law_is_q x : law (started p) x = law q x.
  Proof.
    induction x as [|y x IH]; [easy|]. simpl. rewrite IH.
    destruct (Req_EM_T (law q x) 0) as [->|H]; [ring|]. f_equal.
    destruct (zero_or_reachable q x) as [|R]; [easy|].
    destruct (list_eq_dec Nat.eq_dec (sizes x) []) as [->|N]; [easy|]. rewrite <- IH in H.
    destruct (follows x _ _ H (state_of x N) (invariant_holds _ R N)) as (_ & _ & E).
    destruct (E _ (seat_le y x)) as [_ E']. now destruct (sizes x).
  Qed.

  Theorem reached_states x : law (started p) x <> 0 -> sizes x <> [] -> invariant_at (sizes x).
  Proof.
    rewrite law_is_q. destruct (zero_or_reachable q x); [easy|]. intros _.
    now apply invariant_holds.
  Qed.

  Theorem linear_rule : exchangeable_law (law (started p)).
  Proof.
    apply (same_law _ _ law_is_q). intros n. apply lemma_8_sufficient.
    assert (At : forall c, reachable q c -> c <> [] ->
      balanced (INR (list_sum c)) (INR (length c)) /\
      W_at c <> 0 /\ forall i, (i <= length c)%nat -> 0 <= q c i).
    { intros c R N. destruct (reached q c R) as (x & <- & H). rewrite <- law_is_q in H.
      destruct (follows x _ _ H (state_of x N) (invariant_holds _ R N)) as (? & ? & E).
      split; [|split]; auto. intros i [? E']%E. rewrite q_is by easy. unfold W_at.
      now rewrite <- E'. }
    intros c R. enough (probability_at q c /\ balance_at q c)
      by intuition eauto using q_symmetric, reachable_filled.
    destruct (list_eq_dec Nat.eq_dec c []) as [->|N].
    { repeat split; simpl; intros; try lra. intros [|] [|]; simpl; easy || lia. }
    destruct (At c R N) as (Balanced & Total & Sign). repeat split; [easy|..].
    - rewrite (total_ext _ (fun i => / W_at c * linear_weight c i)), total_scale, total_weight;
        [now field|].
      intros i _. rewrite q_is by easy. apply Rmult_comm.
    - apply q_balanced; auto. intros i Hi Open. apply At; [|apply grow_nonempty].
      constructor; auto. rewrite q_is by easy.
      apply Rmult_integral_contrapositive_currified; auto with real.
  Qed.
End Linear.
