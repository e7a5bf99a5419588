(** * Lemma 8: three conditions make a rule exchangeable

    Lee, Quintana, Mueller and Trippa (2013), "Defining predictive probability functions for species
    sampling models", Statistical Science 28. *)

Inductive reachable (p : rule) : list nat -> Prop :=
  | at_first : reachable p []
  | by_seat c i : reachable p c -> (i <= length c)%nat -> p c i <> 0 -> reachable p (grow c i).

Definition probability_at (p : rule) c : Prop :=
  (forall i, (i <= length c)%nat -> 0 <= p c i) /\ total (p c) (seats c) = 1.

Definition balance_at (p : rule) c : Prop := forall i j, (i <= length c)%nat ->
  (j <= length c)%nat ->
  p c i * p (grow c i) j = p c j * p (grow c j) i.

(** Seats of one size are equally likely, in any order of the blocks. A new seat has size 0. *)
Definition symmetry_at (p : rule) c : Prop := forall d i j, Permutation c d ->
  (i <= length c)%nat -> (j <= length d)%nat -> nth i c O = nth j d O -> p c i = p d j.

Definition conditions (n : nat) (p : rule) : Prop := forall c, reachable p c ->
  ((list_sum c < n)%nat -> probability_at p c /\ symmetry_at p c) /\
  ((S (list_sum c) < n)%nat -> balance_at p c).

(** ** Sums *)

Lemma total_ext {A} (f g : A -> R) l : (forall x, In x l -> f x = g x) -> total f l = total g l.
Proof. induction l; simpl; intros H; [|rewrite H, IHl]; auto. Qed.

Lemma total_app {A} (f : A -> R) l m : total f (l ++ m) = total f l + total f m.
Proof. induction l; simpl; [|rewrite IHl]; ring. Qed.

Lemma total_map {A B} (f : B -> R) (g : A -> B) l : total f (map g l) = total (fun x => f (g x)) l.
Proof. induction l; simpl; congruence. Qed.

Lemma total_scale {A} a (f : A -> R) l : total (fun x => a * f x) l = a * total f l.
Proof. induction l; simpl; [|rewrite IHl]; ring. Qed.

Lemma in_seats c i : In i (seats c) <-> (i <= length c)%nat.
Proof. unfold seats. rewrite in_seq. lia. Qed.

(** ** Labels, seats and sizes *)

Lemma index_le x l : (index x l <= length l)%nat.
Proof. induction l; simpl; [|destruct (x =? a)%nat]; lia. Qed.

Lemma index_in x l : In x l <-> (index x l < length l)%nat.
Proof.
  induction l; simpl; [lia|]. destruct (Nat.eqb_spec x a); rewrite IHl; lia.
Qed.

Lemma index_out x l : ~ In x l -> index x l = length l.
Proof. rewrite index_in. pose proof (index_le x l). lia. Qed.

Lemma index_app x l m :
  index x (l ++ m) = if in_dec Nat.eq_dec x l then index x l else (length l + index x m)%nat.
Proof.
  destruct in_dec as [H|H]; induction l; simpl in *; try tauto;
    destruct (Nat.eqb_spec x a); try rewrite IHl; intuition congruence.
Qed.

Lemma indices l : NoDup l -> map (fun x => index x l) l = seq 0 (length l).
Proof.
  induction 1 as [|x l Hx _ IH]; simpl; [easy|]. rewrite Nat.eqb_refl, <- seq_shift, <- IH, map_map.
  f_equal. apply map_ext_in. intros y Hy. destruct (Nat.eqb_spec y x); congruence.
Qed.

Lemma blocks_cons x s :
  blocks (x :: s) = if in_dec Nat.eq_dec x (blocks s) then blocks s else blocks s ++ [x].
Proof.
  cbn [blocks]. destruct in_dec as [H|H]; rewrite index_in in H;
    destruct (Nat.ltb_spec (index x (blocks s)) (length (blocks s))); easy || lia.
Qed.

Lemma in_blocks s : forall y, In y (blocks s) <-> In y s.
Proof.
  induction s as [|x s IH]; [easy|]. intros y. rewrite blocks_cons.
  destruct in_dec; rewrite ?in_app_iff; simpl; rewrite <- IH; intuition congruence.
Qed.

Lemma no_dup_snoc (x : nat) l : NoDup l -> ~ In x l -> NoDup (l ++ [x]).
Proof. intros. eapply Permutation_NoDup; [apply Permutation_cons_append|now constructor]. Qed.

Lemma blocks_differ s : NoDup (blocks s).
Proof.
  induction s; [constructor|]. rewrite blocks_cons. destruct in_dec; auto using no_dup_snoc.
Qed.

Notation times := (count_occ Nat.eq_dec).

Lemma sizes_count s : sizes s = map (times s) (blocks s).
Proof.
  induction s as [|x s IH]; [easy|]. cbn [sizes]. unfold seat. rewrite IH, blocks_cons.
  assert (Others : forall l, ~ In x l -> map (times (x :: s)) l = map (times s) l).
  { intros l H. apply map_ext_in. intros y Hy. apply count_occ_cons_neq. congruence. }
  destruct in_dec as [H|H].
  - induction (blocks_differ s) as [|y l Hy _ IHl] in H |- *; [easy|]. cbn [map index].
    destruct (Nat.eqb_spec x y) as [<-|Hn]; cbn [grow].
    + now rewrite Others, count_occ_cons_eq.
    + rewrite IHl, (count_occ_cons_neq _ _ Hn); [easy|]. destruct H; congruence.
  - rewrite map_app, Others, index_out by easy. cbn [map]. rewrite count_occ_cons_eq by easy.
    rewrite in_blocks, (count_occ_not_In Nat.eq_dec) in H. rewrite H. clear.
    induction (blocks s); simpl; congruence.
Qed.

Lemma length_sizes s : length (sizes s) = length (blocks s).
Proof. rewrite sizes_count. apply map_length. Qed.

Lemma seat_le x s : (seat x s <= length (sizes s))%nat.
Proof. rewrite length_sizes. apply index_le. Qed.

Lemma size_of_seat x s : nth (seat x s) (sizes s) O = times s x.
Proof.
  rewrite sizes_count. unfold seat. destruct (in_dec Nat.eq_dec x (blocks s)) as [H|H].
  - induction (blocks s) as [|y l IH]; [easy|]. simpl in *.
    destruct (Nat.eqb_spec x y); intuition congruence.
  - rewrite index_out, nth_overflow by (rewrite ?map_length; auto).
    symmetry. apply count_occ_not_In. now rewrite <- in_blocks.
Qed.

Lemma grow_nonempty c i : grow c i <> [].
Proof. now destruct c, i. Qed.

Lemma items_grow c : forall i, list_sum (grow c i) = S (list_sum c).
Proof. induction c; intros [|i]; simpl; rewrite ?IHc; lia. Qed.

Lemma items_sizes s : list_sum (sizes s) = length s.
Proof. induction s; simpl; rewrite ?items_grow; congruence. Qed.

Lemma permuted_sizes s t : Permutation s t -> Permutation (sizes s) (sizes t).
Proof.
  intros H. rewrite !sizes_count, (map_ext (times s) (times t)) by now apply Permutation_count_occ.
  apply Permutation_map, NoDup_Permutation; try apply blocks_differ.
  intros x. rewrite !in_blocks. now rewrite H.
Qed.

(** An item leaves the other labels' seats as they were, unless both are new. *)
Lemma seat_after x y s : In x s \/ In y s -> seat y (x :: s) = seat y s.
Proof.
  rewrite <- !(in_blocks s). unfold seat. rewrite blocks_cons. destruct in_dec; [easy|].
  rewrite index_app. destruct in_dec; tauto.
Qed.

Lemma seat_new x s : ~ In x s -> seat x s = length (sizes s).
Proof. rewrite <- in_blocks, length_sizes. apply index_out. Qed.

Lemma all_seats new s : ~ In new s -> map (fun x => seat x s) (blocks s ++ [new]) = seats (sizes s).
Proof.
  intros H. unfold seats. rewrite seq_S, map_app. cbn [map]. rewrite (seat_new new s H).
  unfold seat. now rewrite indices, length_sizes by apply blocks_differ.
Qed.

(** ** The proof *)

Lemma children p new s : ~ In new s ->
  total (fun x => law p (x :: s)) (blocks s ++ [new]) = law p s * total (p (sizes s))
    (seats (sizes s)).
Proof. intros H. rewrite <- (all_seats new s H), total_map. apply total_scale. Qed.

Lemma zero_or_reachable p s : law p s = 0 \/ reachable p (sizes s).
Proof.
  induction s as [|x s [IH|IH]]; simpl; [right; constructor|left; rewrite IH; ring|].
  destruct (Req_EM_T (p (sizes s) (seat x s)) 0) as [->|]; [left; ring|].
  right. constructor; auto using seat_le.
Qed.

Lemma above_all s : ~ In (S (list_max s)) s.
Proof.
  intros H. pose proof (proj1 (list_max_le s _) (le_n _)) as Max.
  rewrite Forall_forall in Max. apply Max in H. lia.
Qed.

Lemma fresh_label s : exists new : nat, ~ In new s.
Proof. eexists. apply above_all. Qed.

Lemma label_of_seat s i : (i <= length (sizes s))%nat -> exists x, seat x s = i.
Proof.
  destruct (fresh_label s) as [new H]. rewrite <- in_seats, <- (all_seats new s H), in_map_iff.
  intros (x & E & _). now exists x.
Qed.

Lemma reached p c : reachable p c -> exists s, sizes s = c /\ law p s <> 0.
Proof.
  induction 1 as [|c i _ (s & <- & H) Hi Open]; [exists []; simpl; auto with real|].
  destruct (label_of_seat s i Hi) as [x <-]. exists (x :: s). simpl. auto with real.
Qed.

(** Two items swap: that is balance, unless both have new labels, and then nothing changes. *)
Lemma swap_by_balance p x y s : balance_at p (sizes s) -> law p (y :: x :: s) = law p (x :: y :: s).
Proof.
  intros Balance. destruct (Nat.eq_dec x y) as [->|Hxy]; [easy|]. cbn [law]. rewrite !Rmult_assoc.
  assert (In x s \/ In y s \/ ~ In x s /\ ~ In y s) as Cases
    by (destruct (in_dec Nat.eq_dec x s), (in_dec Nat.eq_dec y s); tauto).
  rewrite <- or_assoc in Cases. destruct Cases as [Old|[Hx Hy]].
  - rewrite !seat_after by tauto. f_equal. apply Balance; apply seat_le.
  - rewrite (seat_new y (x :: s)), (seat_new x (y :: s)) by (simpl; intuition).
    cbn [sizes]. now rewrite !seat_new.
Qed.

Theorem lemma_8_sufficient n p : conditions n p -> exchangeable_up_to n (law p).
Proof.
  intros H.
  assert (At : forall s, (length s < n)%nat -> law p s = 0 \/ probability_at p (sizes s) /\
    symmetry_at p (sizes s) /\ ((S (length s) < n)%nat -> balance_at p (sizes s))).
  { intros s Hs. destruct (zero_or_reachable p s) as [|R]; [tauto|].
    apply H in R. rewrite items_sizes in R. tauto. }
  split; [easy|..].
  - induction s as [|x s IH]; simpl; intros Hs; [lra|].
    destruct (At s Hs) as [->|[[Sign _] _]]; [lra|].
    apply Rmult_le_pos; [apply IH; lia|apply Sign, seat_le].
  - intros s new Hs Hnew. rewrite children by easy.
    destruct (At s Hs) as [->|[[_ ->] _]]; ring.
  - intros s t Hs Perm. induction Perm as [|x s t Perm IH|x y s|s t u Perm IH _ IH']; [easy|..].
    + simpl in *. rewrite <- IH by lia. destruct (At s Hs) as [->|(_ & Symmetry & _)]; [ring|].
      f_equal. apply Symmetry; auto using seat_le, permuted_sizes.
      rewrite !size_of_seat. now apply Permutation_count_occ.
    + simpl in Hs. destruct (At s) as [Zero|(_ & _ & Balance)]; [lia|simpl; rewrite Zero; ring|].
      apply swap_by_balance, Balance, Hs.
    + rewrite IH, IH'; [easy|now rewrite <- Perm|easy].
Qed.

(** A law may be replaced by one that is equal to it. *)
Lemma same_law P Q : (forall s, P s = Q s) -> exchangeable_law Q -> exchangeable_law P.
Proof.
  intros E H n. destruct (H n) as [H1 H2 H3 H4].
  split; intros; rewrite ?E, ?(total_ext _ _ _ (fun x _ => E (x :: s))); auto.
Qed.
