(** * An EPPF in product form is the law of its ratios p(c + j)/p(c) *)

(** A product may be read from its last factor. *)
Lemma reversed h d : forall x, stepped x h d = stepped (x + (INR d - 1) * h) (- h) d.
Proof.
  induction d as [|d IH]; intros x; [easy|].
  assert (First : forall e, stepped x h (S e) = x * stepped (x + h) h e)
    by (induction e; [simpl; ring|]; cbn [stepped] in *; rewrite IHe, S_INR; ring).
  rewrite First, IH, S_INR. cbn [stepped]. replace (x + h + _) with (x + (INR d + 1 - 1) * h)
    by ring. ring.
Qed.

Lemma either_end h x m : whole m -> 0 <= m -> let last := x + (m - 1) * IZR h in
  has_result (Factors h) x m /\ has_result (Factors (- h)) last m /\
  result (Factors h) x m = result (Factors (- h)) last m.
Proof.
  intros Whole Hm. rewrite <- Whole in Hm. apply le_IZR in Hm. simpl. unfold above, below.
  replace (Z.to_nat (- _)) with O by lia. rewrite (reversed (IZR h) _ x), opp_IZR.
  rewrite INR_IZR_INZ, Z2Nat.id, Whole by easy. simpl. repeat split; auto with real.
Qed.

(** If f is defined at block i of c, then so is g at block i' of c', and it is N/D times as much. *)
Definition becomes f g c i c' i' (N D : R) : Prop :=
  defined f c i -> defined g c' i' /\ D <> 0 /\ value g c' i' = value f c i * (N / D).
Notation changes f := (becomes f f).

Section Factors.
  Context {c c' : list nat} {i i' : nat}.

  Lemma changes_cancelled g N' D' {f N D} :
    changes f c i c' i' N D -> N = g * N' -> D = g * D' -> changes f c i c' i' N' D'.
  Proof. intros H -> -> (? & [? ?]%Rmult_neq_0_reg & ->)%H. repeat split; auto. now field. Qed.

  Lemma changes_values N D {f g X Y X' Y'} : computes f c i X Y -> computes g c' i' X' Y' ->
    D <> 0 -> X' * Y * D = X * Y' * N -> becomes f g c i c' i' N D.
  Proof.
    intros F F' HD E _. rewrite (divided F), (divided F').
    destruct F as (_ & ? & _), F' as (? & ? & _).
    repeat split; auto. replace X' with (X' * Y * D / Y / D) by now field. rewrite E. now field.
  Qed.

  Lemma changes_times {f g N D N' D'} : changes f c i c' i' N D -> changes g c i c' i' N' D' ->
    changes (Apply Times f g) c i c' i' (N * N') (D * D').
  Proof.
    intros F G ((? & ? & E)%F & (? & ? & E')%G & _). simpl. rewrite E, E'.
    repeat split; auto with real. now field.
  Qed.

  Lemma changes_over {f g N D N' D'} : changes f c i c' i' N D -> changes g c i c' i' N' D' ->
    N' <> 0 -> changes (Apply Over f g) c i c' i' (N * D') (D * N').
  Proof.
    intros F G ? ((? & ? & E)%F & (? & ? & E')%G & ?). simpl in *. rewrite E, E'.
    repeat split; auto; [repeat apply nonzero_times; auto with real..|now field].
  Qed.

  Lemma changes_factors {h f g X Y m m' N D} : computes f c i X Y -> computes f c' i' X Y ->
    computes g c i m 1 -> computes g c' i' m' 1 -> shift h X Y m m' N D ->
    changes (Apply (Factors h) f g) c i c' i' N D.
  Proof.
    intros F F' (_ & _ & G) (? & _ & G') Shift. rewrite Rmult_1_r in G, G'.
    unfold becomes. cbn [defined value]. rewrite (divided F), (divided F'), G, G'.
    destruct F' as (? & [? Moves]%Shift & _). intros (_ & _ & ?%Moves). tauto.
  Qed.

  Lemma changes_reversed h E {f g X X' Y m m' N D} : computes f c i X Y -> computes f c' i' X' Y ->
    computes g c i m 1 -> computes g c' i' m' 1 -> shift (- h) E Y m m' N D -> 0 <= m -> 0 <= m' ->
    E = X + (m - 1) * IZR h * Y /\ E = X' + (m' - 1) * IZR h * Y ->
      changes (Apply (Factors h) f g) c i c' i' N D.
  Proof.
    intros F F' (_ & _ & G) (? & _ & G') Shift Hm Hm' [Last Last']. rewrite Rmult_1_r in G, G'.
    unfold becomes. cbn [defined value]. rewrite (divided F), (divided F'), G, G'.
    destruct F' as (? & HY & _), (Shift HY) as [? Moves]. intros (_ & _ & Whole & _).
    destruct (either_end h (X / Y) m Whole Hm) as (_ & Before & ->).
    replace (X / Y + _) with (E / Y) in * by (rewrite Last; now field).
    destruct (Moves Before) as [[Whole' _] <-],
      (either_end h (X' / Y) m' Whole' Hm') as (? & _ & ->).
    replace (X' / Y + _) with (E / Y) by (rewrite Last'; now field). tauto.
  Qed.

  (** A formula with cases may be in one of them at c, and in another at c'. *)
  Lemma from_side {f f' g N D} : agrees f f' c i -> becomes f' g c i c' i' N D ->
    becomes f g c i c' i' N D.
  Proof. unfold becomes. now intros [-> ->]. Qed.

  Lemma to_side {f g g' N D} : agrees g g' c' i' -> becomes f g' c i c' i' N D ->
    becomes f g c i c' i' N D.
  Proof. unfold becomes. now intros [-> ->]. Qed.

  Lemma to_zero f : becomes f (Syntax.numeral 0) c i c' i' 0 1.
  Proof. repeat split; simpl; lra. Qed.

  Lemma and_changes {f g N D N' D'} : becomes f g c i c i N D -> changes g c i c' i' N' D' ->
    becomes f g c i c' i' (N * N') (D * D').
  Proof.
    intros F G (Def & ? & E)%F. destruct (G Def) as (? & ? & ->). rewrite E.
    repeat split; auto with real. now field.
  Qed.
End Factors.

(** ** Products over the blocks, whose factors read only their own block *)

Fixpoint local (f : formula) : Prop :=
  match f with
  | Constant _ | Size | Position => True
  | Apply _ f g => local f /\ local g
  | Floor f => local f
  | Branch _ f g yes no => local f /\ local g /\ local yes /\ local no
  | Indexed _ f a b => (forall x, local (f x)) /\ local a /\ local b
  | _ => False
  end.

Lemma product_ext {A} (f g : A -> R) l : (forall x, f x = g x) -> product f l = product g l.
Proof. intros H. induction l; simpl; congruence. Qed.

Lemma other_block f c i u : local f -> (i <= length c)%nat -> u <> i ->
  value f (grow c i) u = value f c u /\ (defined f c u -> defined f (grow c i) u).
Proof.
  intros L Hi Hu%Nat.eqb_neq. induction f; simpl in *; try easy.
  - now rewrite size_grow, Hu.
  - destruct L as [[-> ?]%IHf1 [-> ?]%IHf2]. tauto.
  - destruct IHf as [-> ?]; tauto.
  - destruct L as ([-> ?]%IHf1 & [-> ?]%IHf2 & [-> ?]%IHf3 & [-> ?]%IHf4). destruct decide; tauto.
  - destruct L as (L & [-> ?]%IHf1 & [-> ?]%IHf2). split; [|intuition; apply H; auto].
    destruct adds; [apply total_ext|apply product_ext]; intros; now apply H.
Qed.

Lemma product_snoc (f : nat -> R) k : product f (seq 0 (S k)) = product f (seq 0 k) * f k.
Proof. rewrite seq_S. induction (seq 0 k); simpl in *; rewrite ?IHl; ring. Qed.

Lemma one_factor (f g : nat -> R) i r k : (forall u, u <> i -> g u = f u) ->
  ((i < k)%nat -> g i = f i * r) ->
  product g (seq 0 k) = product f (seq 0 k) * if (i <? k)%nat then r else 1.
Proof.
  intros Others Own. induction k; [simpl; ring|]. rewrite !product_snoc, IHk by auto.
  destruct (Nat.ltb_spec i k), (Nat.ltb_spec i (S k)); try lia;
    [rewrite Others by lia| |rewrite Others by lia]; try ring.
  replace k with i by lia. rewrite Own by lia. ring.
Qed.

Lemma changes_joined {f c i x j u u' N D} : block c i x j -> changes f c i (grow c i) i N D ->
  local f -> changes (Product f) c u (grow c i) u' N D.
Proof.
  intros [_ _ Hi] F L Def. destruct (F (Def i Hi)) as (? & ? & E). simpl.
  rewrite length_join by easy.
  pose proof (fun v => other_block f c i v L ltac:(lia)) as Others. repeat split; auto.
  - intros v Hv. destruct (Nat.eq_dec v i) as [->|]; [easy|]. apply Others; auto.
  - rewrite (one_factor (value f c) _ i (N / D)), (proj2 (Nat.ltb_lt _ _) Hi); auto. apply Others.
Qed.

Lemma changes_opened {f c u u' N D} : computes f (grow c (length c)) (length c) N D ->
  local f -> changes (Product f) c u (grow c (length c)) u' N D.
Proof.
  intros F L Def. cbn [defined value]. rewrite length_open, product_snoc, (divided F).
  pose proof (fun v => other_block f c _ v L (le_n _)) as Others. repeat split; [|apply F|].
  - intros v Hv. destruct (Nat.eq_dec v (length c)) as [->|]; [apply F|]. apply Others, Def; lia.
  - rewrite (one_factor (value f c) _ (length c) 1), Nat.ltb_irrefl; [ring|apply Others|lia].
Qed.

(** ** Products over an index, whose factors do not read the state *)

Lemma span_snoc a b : (a <= b + 1)%Z -> span a (b + 1) = span a b ++ [Rational (inject_Z (b + 1))].
Proof.
  intros H. unfold span. replace (Z.to_nat (b + 1 + 1 - a)) with (S (Z.to_nat (b + 1 - a))) by lia.
  rewrite seq_S, map_app. simpl. do 4 f_equal. lia.
Qed.

Lemma span_empty a b : (b < a)%Z -> span a b = [].
Proof. intros H. unfold span. now replace (Z.to_nat _) with O by lia. Qed.

Lemma is_named z : named (IZR z) (real (Rational (inject_Z z))).
Proof. symmetry. apply Q2R_Z. Qed.

Section Indexed.
  Context (f : number -> formula) {a b c i A B} (First : computes a c i A 1) (Last :
    computes b c i B 1).
  Let p := Indexed false f a b.

  Lemma is_itself {g d u x} : computes g d u x 1 -> defined g d u /\ value g d u = x.
  Proof. intros (? & _ & ?). split; [easy|lra]. Qed.

  Lemma by_no_factor : whole A -> whole B -> B < A -> computes p c i 1 1.
  Proof.
    intros WA WB H. destruct (is_itself First) as [? EA], (is_itself Last) as [? EB].
    rewrite <- WA, <- WB in H. apply by_value; simpl; now rewrite EA, EB, span_empty
      by now apply lt_IZR.
  Qed.

  Lemma by_one_factor {N D} : whole A -> B = A ->
    (forall x, named A (real x) -> computes (f x) c i N D) ->
    computes p c i N D.
  Proof.
    intros WA E F. destruct (is_itself First) as [? EA], (is_itself Last) as [? EB].
    rewrite <- WA in F. destruct (F _ (is_named _)) as (? & ? & <-). unfold computes. simpl.
    rewrite EA, EB, E. unfold span. rewrite Z.add_simpl_l. simpl. rewrite Z.add_0_r.
    repeat split; auto; [now intros x [<-|[]]|ring].
  Qed.

  Context {c' i' B'} (First' : computes a c' i' A 1) (Last' : computes b c' i' B' 1).
  Hypothesis Steady : forall x, value (f x) c' i' = value (f x) c i /\
    (defined (f x) c i -> defined (f x) c' i').

  Lemma changes_no_factor : B' = B -> changes p c i c' i' 1 1.
  Proof.
    intros E. unfold becomes. simpl.
    destruct (is_itself First) as [_ ->], (is_itself Last) as [_ ->].
    destruct (is_itself First') as [? ->], (is_itself Last') as [? ->]. rewrite E.
    rewrite (product_ext _ _ _ (fun x => proj1 (Steady x))).
    intuition (try apply Steady; auto; lra).
  Qed.

  Lemma changes_one_factor {N D} : B' = B + 1 -> A <= B' ->
    (forall x, named B' (real x) -> computes (f x) c i N D) -> changes p c i c' i' N D.
  Proof.
    intros E Enough F. unfold becomes. simpl.
    destruct (is_itself First) as [_ ->], (is_itself Last) as [_ ->].
    destruct (is_itself First') as [? ->], (is_itself Last') as [? ->].
    intros (_ & _ & WA & WB & Def).
    rewrite <- WB, <- plus_IZR in E. rewrite E in *. rewrite <- WA in Enough.
    specialize (F _ (is_named _)).
    rewrite floor_IZR, span_snoc, (product_ext _ _ _ (fun x => proj1 (Steady x)))
      by now apply le_IZR.
    repeat split; auto using whole_IZR; [|apply F|].
    - intros x [|[<-|[]]]%in_app_or; apply Steady; [auto|apply F].
    - rewrite <- (divided F). clear. induction (span _ _); simpl in *; rewrite ?IHl; ring.
  Qed.
End Indexed.

(** ** The first state, and a state's children *)

Lemma first_state : state [1%nat] 1 1.
Proof. repeat split; auto; repeat constructor; easy. Qed.

Lemma joined {c n k i x j} : state c n k -> block c i x j ->
  state (grow c i) (n + 1) k /\ block (grow c i) i (x + 1) j.
Proof.
  intros [-> -> F _] [-> -> Hi].
  repeat split; auto using grow_nonempty; [| |now apply filled_grow| |];
    rewrite ?items_grow, ?length_join, ?size_grow, ?Nat.eqb_refl, ?S_INR; easy || lia.
Qed.

Lemma opened {c n k} : state c n k -> let c' := grow c (length c) in
  state c' (n + 1) (k + 1) /\ block c' (length c) 1 (k + 1).
Proof.
  intros [-> -> F _]. repeat split; auto using grow_nonempty; [| |now apply filled_grow|..];
    rewrite ?items_grow, ?length_open, ?size_grow, ?Nat.eqb_refl, ?nth_overflow, ?S_INR; simpl;
      auto; lra.
Qed.

Definition has_ratio p c i f : Prop :=
  exists N D, changes p c 0 (grow c i) 0 N D /\ computes f c i N D.

Lemma ratio_by {p c i f N D} : changes p c 0 (grow c i) 0 N D -> computes f c i N D ->
  has_ratio p c i f.
Proof. now exists N, D. Qed.

Definition has_ratios p old new : Prop := forall c n k i x j, state c n k -> block c i x j ->
  has_ratio p c i old /\ has_ratio p c (length c) new.

Lemma follows_ratios {p old new A B} : computes p [1%nat] 0 A B -> has_ratios p old new ->
  forall s, s <> [] -> defined p (sizes s) 0 /\
    value p (sizes s) 0 = A / B * probability (ppf old new) s.
Proof.
  intros First Ratios. induction s as [|x s IH]; [easy|]. intros _.
  destruct (list_eq_dec Nat.eq_dec s []) as [->|N].
  { simpl. rewrite (divided First). split; [apply First|ring]. }
  destruct (IH N) as [D E].
  assert (N' : sizes s <> []) by (destruct s; [easy|apply grow_nonempty]).
  assert (has_ratio p (sizes s) (seat x s) (at_seat old new (sizes s) (seat x s))) as
    (? & ? & (? & _ & Step)%(fun H => H D) & C).
  { pose proof (seat_le x s) as [Hi| ->]%Nat.le_lteq; [rewrite old_seat by easy|rewrite new_seat].
    - eapply Ratios; [now apply state_of|now split].
    - eapply (Ratios _ _ _ O); [now apply state_of|]. split; try easy.
      destruct (sizes s); simpl; easy || lia. }
  split; [easy|]. simpl in *. rewrite Step, E, <- (divided C), Rmult_assoc. now destruct (sizes s).
Qed.
