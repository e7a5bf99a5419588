(** * An EPPF that is a sum of terms, each a multiple of an exchangeable law *)

(** The formula is N/D >= 0 times the probability of an exchangeable partition. *)
Definition has_mass f (N D : R) : Prop := D <> 0 /\ 0 <= N / D /\ exists P, exchangeable_law P /\
  forall s, s <> [] -> defined f (sizes s) 0 /\ value f (sizes s) 0 = N / D * P s.

Lemma mass_cancelled g N' D' {f N D} :
  has_mass f N D -> N = g * N' -> D = g * D' -> has_mass f N' D'.
Proof.
  intros [HD H] -> ->. apply Rmult_neq_0_reg in HD as [? ?]. split; [easy|].
  now replace (N' / D') with (g * N' / (g * D')) by now field.
Qed.

Lemma mass_by_ratios {p N D} : computes p [1%nat] 0 N D -> 0 <= N * D ->
  forall old new, has_ratios p old new -> exchangeable (ppf old new) -> has_mass p N D.
Proof.
  intros First Sign old new Ratios [_ Law]. pose proof (divisor_is_nonzero First) as HD.
  split; [easy|]. split; [|exact (ex_intro _ _ (conj Law (follows_ratios First Ratios)))].
  destruct (quotient_sign (N / D) N D HD) as [_ ?]; [now field|lra].
Qed.

Theorem of_mass_1 {p N D} : has_mass p N D -> N = D -> exchangeable (eppf p).
Proof.
  intros (HD & _ & P & Law & Same) ->. split; [intros s H; now apply Same|].
  refine (same_law _ _ _ Law). intros [|x s]; [symmetry; apply (Law O)|].
  unfold probability. destruct (Same (x :: s)) as [_ ->]; [easy|now field].
Qed.

Theorem by_ratios {p N D} : computes p [1%nat] 0 N D -> N - D = 0 ->
  forall old new, has_ratios p old new -> exchangeable (ppf old new) -> exchangeable (eppf p).
Proof.
  intros First One old new Ratios Rule.
  apply (of_mass_1 (mass_by_ratios First ltac:(nra) _ _ Ratios Rule)). lra.
Qed.

Lemma total_plus {A} (f g : A -> R) l : total (fun x => f x + g x) l = total f l + total g l.
Proof. induction l; simpl; [|rewrite IHl]; ring. Qed.

(** Each condition on a law is linear in it. *)
Lemma mixture w P Q : 0 <= w <= 1 -> exchangeable_law P -> exchangeable_law Q ->
  exchangeable_law (fun s => w * P s + (1 - w) * Q s).
Proof.
  intros Hw HP HQ n. destruct (HP n) as [P1 P2 P3 P4], (HQ n) as [Q1 Q2 Q3 Q4]. split.
  - rewrite P1, Q1. ring.
  - intros s H. specialize (P2 s H). specialize (Q2 s H). nra.
  - intros s new H New. now rewrite total_plus, !total_scale, P3, Q3.
  - intros s t H Perm. now rewrite (P4 s t), (Q4 s t).
Qed.

Lemma share a b : 0 <= a -> 0 <= b -> exists w, 0 <= w <= 1 /\ (a + b) * w = a.
Proof.
  intros Ha Hb. destruct (Req_EM_T (a + b) 0); [exists 0; lra|]. exists (a / (a + b)).
  assert ((a + b) * (a / (a + b)) = a) by now field. assert (0 < a + b) by lra. nra.
Qed.

(** Wherever g and h are defined, so is f, and f = g + h. *)
Definition splits f g h : Prop := forall c i, defined g c i -> defined h c i ->
  defined f c i /\ value f c i = value g c i + value h c i.

Lemma masses_add f {g h N D N' D'} : has_mass g N D -> has_mass h N' D' -> splits f g h ->
  has_mass f (N * D' + N' * D) (D * D').
Proof.
  intros (HD & Ha & P & LawP & G) (HD' & Hb & Q & LawQ & H) Split. unfold has_mass.
  replace (_ / (D * D')) with (N / D + N' / D') by now field.
  split; [auto with real|]. split; [lra|]. destruct (share _ _ Ha Hb) as (w & Hw & Share).
  exists (fun s => w * P s + (1 - w) * Q s). split; [now apply mixture|]. intros s Hs.
  destruct (G s Hs) as [DefG ValueG], (H s Hs) as [DefH ValueH], (Split _ _ DefG DefH) as [? ->].
  split; [easy|]. rewrite ValueG, ValueH. generalize dependent (N / D). intros a _ _ Share _.
  transitivity ((a + N' / D') * w * P s + (a + N' / D' - (a + N' / D') * w) * Q s);
    [rewrite Share|]; ring.
Qed.

(** ** The ways to split a formula *)

Section Splits.
  Let zero := Syntax.numeral 0.
  Ltac by_values := intros c i; simpl; intuition lra.
  Ltac by_part H := intros c i G G'; simpl in *;
    destruct (H c i) as [? ->]; [tauto..|split; [tauto|unfold Rdiv; ring]].

  Lemma splits_plus {f g} : splits (Apply Plus f g) f g.
  Proof. by_values. Qed.
  Lemma splits_minus {f g} : splits (Apply Minus f g) f (Apply Times (Syntax.numeral (-1)) g).
  Proof. by_values. Qed.
  Lemma all_first {f} : splits f f zero.
  Proof. by_values. Qed.
  Lemma all_second {f} : splits f zero f.
  Proof. by_values. Qed.

  Context {f g h : formula} (H : splits f g h).

  Lemma splits_Times {u} : splits (Apply Times f u) (Apply Times g u) (Apply Times h u).
  Proof. by_part H. Qed.
  Lemma splits_second_factor {u} : splits (Apply Times u f) (Apply Times u g) (Apply Times u h).
  Proof. by_part H. Qed.
  Lemma splits_Over {u} : splits (Apply Over f u) (Apply Over g u) (Apply Over h u).
  Proof. by_part H. Qed.

  Lemma splits_branch {r u v f' g' h'} : splits f' g' h' ->
    splits (Branch r u v f f') (Branch r u v g g') (Branch r u v h h').
  Proof. intros H' c i. specialize (H c i). specialize (H' c i). simpl. destruct decide; tauto. Qed.
End Splits.

(** A sum between two numerals, with its terms written out. *)
Lemma splits_written_out {f g h} a b : (a <=? b)%Z = true ->
  splits (fold_left (Apply Plus) (map f (span (a + 1) b)) (f (Rational (a # 1)))) g h ->
  splits (Indexed true f (Syntax.numeral a) (Syntax.numeral b)) g h.
Proof.
  intros Order%Z.leb_le Split c i G H. destruct (Split c i G H) as [Def <-].
  assert (Span : span a b = Rational (a # 1) :: span (a + 1) b).
  { unfold span. replace (Z.to_nat (b + 1 - a)) with (S (Z.to_nat (b + 1 - (a + 1)))) by lia.
    simpl. rewrite Z.add_0_r, <- seq_shift, map_map. f_equal. apply map_ext. intros d.
    do 2 f_equal. lia. }
  assert (Out : forall l first, let sum := fold_left (Apply Plus) (map f l) first in
    defined sum c i -> (defined first c i /\ forall x, In x l -> defined (f x) c i) /\
    value sum c i = value first c i + total (fun x => value (f x) c i) l).
  { induction l as [|x l IH]; simpl; intros first; [intuition lra|].
    intros [[? ?] ->]%IH. simpl in *. split; [|ring]. split; [tauto|]. intros y [<-|]; [tauto|auto]. }
  destruct (Out _ _ Def) as [[? ?] ->]. simpl.
  rewrite !(Q2R_Z _ : Q2R (_ # 1) = _), !floor_IZR, Span. simpl.
  repeat split; auto using whole_IZR. intros x [<-|]; auto.
Qed.
