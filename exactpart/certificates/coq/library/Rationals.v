(** * Computing with rationals: a point in the range, and a counterexample *)

Inductive outcome := Value (q : Q) | Undefined | Unknown.

Definition bind (a : outcome) (next : Q -> outcome) := match a with Value q => next q | _ => a end.
Notation "x <- a ;; b" := (bind a (fun x => b)) (at level 61, a at next level, right associativity).

(** The outcome is right about a quantity that has the value x if it is defined. *)
Definition right_about (a : outcome) (is_defined : Prop) (x : R) : Prop :=
  match a with Value q => is_defined /\ x = Q2R q | Undefined => ~ is_defined | Unknown => True end.

Lemma Q2R_Z z : Q2R (inject_Z z) = IZR z.
Proof. unfold Q2R. simpl. field. Qed.

Definition Q_of_nat m := inject_Z (Z.of_nat m).
Lemma Q2R_nat m : Q2R (Q_of_nat m) = INR m.
Proof. unfold Q_of_nat. now rewrite Q2R_Z, INR_IZR_INZ. Qed.

Definition add (a b : Q) : Q :=
  if (Qden a =? Qden b)%positive then Qnum a + Qnum b # Qden a else Qred (a + b).
Lemma Q2R_add a b : Q2R (add a b) = Q2R a + Q2R b.
Proof.
  unfold add. destruct (Pos.eqb_spec (Qden a) (Qden b)) as [E|_];
    [|now rewrite (Qeq_eqR _ _ (Qred_correct _)), Q2R_plus].
  unfold Q2R. simpl. rewrite E, plus_IZR. ring.
Qed.

Lemma Q2R_floor q : Int_part (Q2R q) = Qfloor q.
Proof.
  apply floor_is. rewrite <- plus_IZR, <- !Q2R_Z.
  split; [apply Qle_Rle, Qfloor_le|apply Qlt_Rlt, Qlt_floor].
Qed.

Lemma equal_spec a b : reflect (Q2R a = Q2R b) (Qeq_bool a b).
Proof. apply Bool.iff_reflect. rewrite Qeq_bool_iff. split; [apply eqR_Qeq|apply Qeq_eqR]. Qed.

Definition is_whole (a : Q) : bool := Qeq_bool (inject_Z (Qfloor a)) a.
Lemma whole_spec a : reflect (whole (Q2R a)) (is_whole a).
Proof. unfold whole. rewrite Q2R_floor, <- Q2R_Z. apply equal_spec. Qed.

Definition test r (a b : Q) : bool :=
  match r with
  | Less => negb (Qle_bool b a)
  | Equal => Qeq_bool a b
  | WholeApart => is_whole (a - b)
  end.

Lemma test_spec r a b : reflect (related r (Q2R a) (Q2R b)) (test r a b).
Proof.
  destruct r; cbn [test related]; [|apply equal_spec|].
  - apply Bool.iff_reflect. rewrite Bool.negb_true_iff, <- Bool.not_true_iff_false, Qle_bool_iff.
    split; [intros ? ?%Qle_Rle; lra|intros H; now apply Qlt_Rlt, Qnot_le_lt].
  - rewrite <- Q2R_minus. apply whole_spec.
Qed.

Definition divide (a b : Q) : outcome := if Qeq_bool b 0 then Undefined else Value (a / b).
Lemma divide_right a b : right_about (divide a b) (Q2R b <> 0) (Q2R a / Q2R b).
Proof.
  unfold divide. destruct (equal_spec b 0) as [E|E]; simpl; [lra|].
  rewrite Q2R_div by (contradict E; now apply Qeq_eqR). lra.
Qed.

Fixpoint stepped_Q (x h : Q) (m : nat) : Q :=
  match m with O => 1 | S m => (x + Q_of_nat m * h) * stepped_Q x h m end.
Lemma Q2R_stepped x h m : Q2R (stepped_Q x h m) = stepped (Q2R x) (Q2R h) m.
Proof. induction m; simpl; [lra|]. rewrite Q2R_mult, Q2R_plus, Q2R_mult, Q2R_nat, IHm. ring. Qed.

(** Nothing is concluded from a number of factors that is not whole. *)
Definition operate o (a b : Q) : outcome :=
  match o with
  | Plus => Value (add a b)
  | Minus => Value (add a (- b))
  | Times => Value (a * b)
  | Over => divide a b
  | Factors h => let m := Qfloor b in let h := inject_Z h in
      if is_whole b
      then divide (stepped_Q a h (Z.to_nat m)) (stepped_Q (a - h) (- h) (Z.to_nat (- m))) else
        Unknown
  | Call _ => Unknown
  end.

Lemma operate_right o a b :
  right_about (operate o a b) (has_result o (Q2R a) (Q2R b)) (result o (Q2R a) (Q2R b)).
Proof.
  destruct o; simpl; rewrite ?Q2R_add, ?Q2R_opp, ?Q2R_mult; try easy; [apply divide_right|].
  destruct (whole_spec b); [|easy].
  match goal with |- context [divide ?u ?v] => generalize (divide_right u v);
    destruct (divide u v) end;
    unfold above, below; simpl; rewrite ?Q2R_stepped, ?Q2R_minus, ?Q2R_opp, ?Q2R_Z, ?Q2R_floor;
      tauto.
Qed.

Definition gather {A} (op : Q -> Q -> Q) (unit : Q) (f : A -> outcome) : list A -> outcome :=
  fold_right (fun x rest => a <- f x ;; b <- rest ;; Value (op a b)) (Value unit).

Lemma gather_right {A B} op unit (op' : R -> R -> R) unit' (view : A -> B) f (D : A -> Prop) g l :
  (forall a b, Q2R (op a b) = op' (Q2R a) (Q2R b)) -> unit' = Q2R unit ->
  (forall x, right_about (f (view x)) (D x) (g x)) ->
  right_about (gather op unit f (map view l)) (forall x, In x l ->
    D x) (fold_right (fun x t => op' (g x) t) unit' l).
Proof.
  intros Op -> H. induction l as [|x l IH]; simpl; [easy|]. specialize (H x).
  destruct (f (view x)); [destruct (gather _ _ _ _)|..]; simpl in *; auto.
  rewrite Op. split; [intros y [<-|]|f_equal]; now apply H || apply IH.
Qed.

(** What a formula can read of the blocks, as rationals. *)
Definition view (c : list nat) (i : nat) : Q * Q := (Q_of_nat (nth i c O), Q_of_nat (S i)).

Fixpoint compute_with (n k : Q) (all : list (Q * Q)) (f : formula) (b : Q * Q) : outcome :=
  let go := compute_with n k all in
  match f with
  | Constant (Rational q) => Value q
  | Constant (Real _) => Unknown
  | Items => Value n
  | Blocks => Value k
  | Size => Value (fst b)
  | Position => Value (snd b)
  | Apply o f g => x <- go f b ;; y <- go g b ;; operate o x y
  | Floor f => x <- go f b ;; Value (inject_Z (Qfloor x))
  | Branch r f g yes no => x <- go f b ;; y <- go g b ;; if test r x y then go yes b else go no b
  | Sum f => gather add 0 (go f) all
  | Product f => gather Qmult 1 (go f) all
  | Indexed adds f first last => x <- go first b ;; y <- go last b ;;
      if is_whole x && is_whole y
      then (if adds then gather add 0 else gather Qmult 1) (fun i => go (f i) b)
        (span (Qfloor x) (Qfloor y))
      else Unknown
  end.

Definition compute c :=
  compute_with (Q_of_nat (list_sum c)) (Q_of_nat (length c)) (map (view c) (seq 0 (length c))).

Lemma right_about_iff a (D D' : Prop) x : right_about a D x -> (D <-> D') -> right_about a D' x.
Proof. destruct a; simpl; tauto. Qed.

Lemma compute_right c f :
  forall i, right_about (compute c f (view c i)) (defined f c i) (value f c i).
Proof.
  assert (All : forall D : nat -> Prop, (forall u, In u (seq 0 (length c)) -> D u) <->
    forall u, (u < length c)%nat -> D u)
    by (split; intros H u Hu; apply H; rewrite ?in_seq in *; lia).
  unfold compute. induction f; intros i; cbn [compute_with defined value];
    try (split; [easy|symmetry; apply Q2R_nat]).
  - now destruct a.
  - generalize (IHf1 i) (IHf2 i).
    do 2 (destruct (compute_with _ _ _ _ _); simpl; [intros [? ->]|tauto..]).
    apply (right_about_iff _ _ _ _ (operate_right _ _ _)). tauto.
  - generalize (IHf i). destruct compute_with; simpl; [intros [? ->]|tauto..].
    now rewrite Q2R_floor, Q2R_Z.
  - generalize (IHf1 i) (IHf2 i).
    do 2 (destruct (compute_with _ _ _ _ _); simpl; [intros [? ->]|tauto..]).
    destruct (test_spec r q q0), decide; try easy; eapply right_about_iff; eauto; tauto.
  - eapply right_about_iff;
      [apply (gather_right _ _ Rplus 0); [apply Q2R_add|lra|apply IHf]|apply All].
  - eapply right_about_iff;
      [apply (gather_right _ _ Rmult 1); [apply Q2R_mult|lra|apply IHf]|apply All].
  - generalize (IHf1 i) (IHf2 i).
    do 2 (destruct (compute_with _ _ _ _ _); simpl; [intros [? ->]|tauto..]).
    destruct (whole_spec q), (whole_spec q0); try easy. rewrite !Q2R_floor.
    rewrite <- (map_id (span _ _)) at 1.
    destruct adds; (eapply right_about_iff;
      [apply (gather_right _ _ _ _ (fun x => x) _ (fun x => defined (f1 x) c i))|]);
      auto using Q2R_add, Q2R_mult; tauto || lra.
Qed.

Fixpoint comes_out (truth : bool) (t : condition) : bool :=
  match t with
  | Compare r f g =>
      match compute [] f (view [] 0), compute [] g (view [] 0) with
      | Value x, Value y => Bool.eqb (test r x y) truth
      | _, _ => false
      end
  | Not t => comes_out (negb truth) t
  | And s t => (if truth then andb else orb) (comes_out truth s) (comes_out truth t)
  end.

Theorem in_range t : forall truth, comes_out truth t = true -> has_truth truth t.
Proof.
  induction t; intros truth; cbn [comes_out has_truth]; auto.
  - generalize (compute_right [] f 0) (compute_right [] g 0).
    do 2 (destruct (compute [] _ _); try easy).
    intros [? ->] [? ->]. now destruct (test_spec r q q0), truth.
  - destruct truth; rewrite ?Bool.andb_true_iff, ?Bool.orb_true_iff; intuition.
Qed.
