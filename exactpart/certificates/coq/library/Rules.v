(** * From a rule's formulas to Lemma 8 *)

Section Formulas.
  (** The signs are either [assumed] to be right wherever the rule gets to, or else proved. *)
  Variables (sums_to_1 assumed : bool) (old new : formula).

  (** Two blocks and a new one have the weights a, a' and b, and all together W, times one factor.
      *)
  Definition fits c i i' (a a' b W : R) : Prop := exists l,
    (computes old c i (l * a) 1 /\ computes old c i' (l * a') 1 /\
      computes new c (length c) (l * b) 1) /\
    (sums_to_1 = true -> l * W = 1) /\ (assumed = false -> 0 <= l * a /\ 0 <= l * b /\ 0 < l * W).

  Lemma fits_by P Q {c i i' a a' b W N1 D1 N2 D2 N3 D3} :
    computes old c i N1 D1 -> computes old c i' N2 D2 -> computes new c (length c) N3 D3 ->
      Q <> 0 ->
    N1 * Q = P * a * D1 -> N2 * Q = P * a' * D2 -> N3 * Q = P * b * D3 ->
    (if sums_to_1 then P * W = Q else True) ->
    (if assumed then True else 0 <= P * Q * a /\ 0 <= P * Q * b /\ 0 < P * Q * W) ->
      fits c i i' a a' b W.
  Proof.
    intros C1 C2 C3 HQ E1 E2 E3 One Signs. exists (P / Q).
    assert (Is : forall f u N D x, computes f c u N D -> N * Q = P * x * D ->
      computes f c u (P / Q * x) 1).
    { intros f u N D x C E. apply by_value; [apply C|]. rewrite (divided C).
      apply divisor_is_nonzero in C. replace N with (N * Q / Q) by now field. rewrite E. now field.
      }
    split; [split; [|split]; eapply Is; eassumption|]. split; intros Mode; rewrite Mode in *.
    { rewrite <- One in *. field. now apply Rmult_neq_0_reg in HQ. }
    assert (forall x, P / Q * x * Q = P * x) as E by (intros; now field).
    pose proof (fun x => quotient_sign _ _ _ HQ (E x)) as Sign.
    destruct (Sign a) as [_ ?], (Sign b) as [_ ?], (Sign W) as [? _]. lra.
  Qed.

  Let m := if sums_to_1 then ppf old new else weights old new.
  Let w := weight old new.
  Let p := if sums_to_1 then w else normalised w.
  Let valid_at c := (forall i, In i (seats c) -> defined (at_seat old new c i) c i /\ 0 <= w c i) /\
    0 < total (w c) (seats c).

  Variables (A B : R -> R -> R) (s t : R).

  (** All that is left for one rule to show, at any state and any two of its blocks. *)
  Definition obligations : Prop := forall c n k i x j i' x' j',
    state c n k -> block c i x j -> block c i' x' j' -> invariant A B s t n k ->
    (assumed = true -> defined old c i /\ defined old c i' /\ defined new c (length c)) ->
    balanced A B s t n k /\
      fits c i i' (A n k * (s * x + t)) (A n k * (s * x' + t)) (B n k) (W A B s t n k).

  Lemma old_seat c i : (i < length c)%nat -> at_seat old new c i = old.
  Proof. unfold at_seat. now intros ->%Nat.ltb_lt. Qed.

  Lemma new_seat c : at_seat old new c (length c) = new.
  Proof. unfold at_seat. now rewrite Nat.ltb_irrefl. Qed.

  Lemma at_a_state c n k : obligations -> state c n k -> invariant A B s t n k ->
    (assumed = true -> valid_at c) ->
    valid_at c /\ balanced A B s t n k /\ W A B s t n k <> 0 /\
    forall i, (i <= length c)%nat ->
      0 <= p c i /\ p c i = linear_weight A B s t c i / W A B s t n k.
  Proof.
    intros H St Inv Valid. pose proof St as [-> -> _ N].
    assert (K : (0 < length c)%nat) by (destruct c; simpl; easy || lia).
    set (a := linear_weight A B s t c). set (T := W A B s t _ _).
    assert (Pairs : forall i i', (i < length c -> i' < length c ->
      balanced A B s t (INR (list_sum c)) (INR (length c)) /\
      fits c i i' (a i) (a i') (a (length c)) T)%nat).
    { intros i i' Hi Hi'. unfold a. rewrite (new_weight _ _ _ _ c (length c)), !old_weight by easy.
      eapply H; [easy|now split..|easy|]. intros [Def _]%Valid.
      rewrite <- (new_seat c), <- (old_seat c i) at 1 by easy. rewrite <- (old_seat c i' Hi') at 2.
      repeat split; apply Def, in_seats; lia. }
    assert (Seats : forall i i', (i <= length c -> i' <= length c -> exists l,
      ((sums_to_1 = true -> l * T = 1) /\ (assumed = false -> 0 <= l * a i /\ 0 < l * T))%R /\
      computes (at_seat old new c i) c i (l * a i) 1 /\
        computes (at_seat old new c i') c i' (l * a i') 1)%nat).
    { intros i i' [Hi| ->]%Nat.le_lteq [Hi'| ->]%Nat.le_lteq; rewrite ?new_seat, ?old_seat by easy;
        [destruct (Pairs i i') as [_ [l ?]]|destruct (Pairs i i) as [_ [l ?]]
        |destruct (Pairs i' i') as [_ [l ?]]|destruct (Pairs O O) as [_ [l ?]]]; auto; exists l;
          tauto. }
    destruct (common_factor (fun l => (sums_to_1 = true -> l * T = 1) /\
      (assumed = false -> 0 < l * T)) (w c) a (length c))
      as (l & [One Positive] & E).
    { intros i i' Hi Hi'. destruct (Seats i i' Hi Hi') as (l & ? & (_ & _ & ?) & (_ & _ & ?)).
      exists l. unfold w, weight. split; [tauto|lra]. }
    assert (Total : total (w c) (seats c) = l * T).
    { rewrite (total_ext _ (fun i => l * a i)), total_scale by (intros; now apply E, in_seats).
      unfold a. now rewrite total_weight. }
    assert (V : valid_at c).
    { destruct assumed; [auto|]. split; [|rewrite Total; auto]. intros i Hi%in_seats.
      destruct (Seats i i Hi Hi) as (l' & [_ []] & (? & _ & ?) & _); [easy|]. unfold w, weight.
      split; [easy|lra]. }
    split; [easy|]. split; [now apply (Pairs O O)|]. destruct V as [Signs Sum].
    rewrite Total in Sum.
    assert (l <> 0 /\ T <> 0) as [] by (apply Rmult_neq_0_reg; lra). split; [easy|]. intros i Hi.
    assert (P : p c i = w c i / (l * T))
      by (unfold p, normalised; destruct sums_to_1; [rewrite One by easy; field|now rewrite Total]).
    rewrite P. split; [apply nonnegative_times; [now apply Signs, in_seats|auto with real]|].
    rewrite E by easy. now field.
  Qed.

  Theorem by_lemma_8 : obligations -> (assumed = true -> valid m) -> exchangeable m.
  Proof.
    intros H Assumed.
    assert (Law : forall x, probability m x = law (started p) x)
      by (unfold m, p; now destruct sums_to_1).
    assert (Valid : valid m <-> forall x, x <> [] -> law (started p) x <> 0 -> valid_at (sizes x))
      by (unfold m, p; now destruct sums_to_1).
    assert (At : forall x n k, law (started p) x <> 0 -> state (sizes x) n k ->
      invariant A B s t n k ->
      assumed = true -> valid_at (sizes x)).
    { intros x n k Hx [_ _ _ N] _ V%Assumed. apply Valid; auto. now intros ->. }
    pose proof (fun x n k Hx St Inv => at_a_state (sizes x) n k H St Inv (At x n k Hx St Inv)) as
      Each.
    pose proof (fun x n k Hx St Inv => proj2 (Each x n k Hx St Inv)) as Follows.
    split; [|exact (same_law _ _ Law (linear_rule _ _ _ _ _ Follows))].
    apply Valid. intros x N Hx.
    assert (N' : sizes x <> []) by (destruct x; [easy|apply grow_nonempty]).
    apply (Each x _ _ Hx (state_of x N') (reached_states _ _ _ _ _ Follows x Hx N')).
  Qed.
End Formulas.

Lemma and_then (P Q : Prop) : P -> (P -> Q) -> P /\ Q.
Proof. tauto. Qed.
