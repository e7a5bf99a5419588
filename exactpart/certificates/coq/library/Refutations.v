(** * Counterexamples *)

Section Rule.
  Variables (sums_to_1 : bool) (old new : formula).
  Let w := weight old new.

  Definition weight_Q c i := compute c (at_seat old new c i) (view c i).

  (** The total weight, which is [Undefined] if a weight is undefined or negative. *)
  Definition total_Q c : outcome :=
    let at_c := compute c in
    gather add 0 (fun i => x <- at_c (at_seat old new c i) (view c i) ;;
      if test Less x 0 then Undefined else Value x) (seats c).

  Lemma total_right c : right_about (total_Q c)
    (forall i, In i (seats c) -> defined (at_seat old new c i) c i /\
      0 <= w c i) (total (w c) (seats c)).
  Proof.
    unfold total_Q. rewrite <- (map_id (seats c)) at 1.
    apply (gather_right _ _ Rplus 0); [apply Q2R_add|lra|].
    intros i. unfold w, weight. generalize (compute_right c (at_seat old new c i) i).
    destruct compute; [intros [? ->]|simpl; tauto..]. cbn [bind].
    destruct (test_spec Less q 0); simpl in *; repeat split; try easy; lra.
  Qed.

  Definition step c i : outcome :=
    match c with
    | [] => Value 1
    | _ => x <- weight_Q c i ;; if sums_to_1 then Value x else t <- total_Q c ;; divide x t
    end.

  Let p := started (if sums_to_1 then w else normalised w).

  Lemma step_right c i q : step c i = Value q -> p c i = Q2R q.
  Proof.
    unfold step, p, weight_Q. destruct c as [|m c]; [intros [= <-]; simpl; lra|]. cbn [started].
    generalize (m :: c). clear. intros c.
    generalize (compute_right c (at_seat old new c i) i) (total_right c).
    destruct compute as [x| |]; try easy. intros [_ E]. destruct sums_to_1; [now intros _ [= <-]|].
    destruct total_Q as [t| |]; try easy. intros [_ T] H. pose proof (divide_right x t) as D.
    simpl in H. rewrite H in D. destruct D as [_ <-]. now rewrite <- E, <- T.
  Qed.

  (** The blocks, their sizes and the probability, in one pass. *)
  Fixpoint walk (s : partition) : list nat * list nat * outcome :=
    match s with
    | [] => ([], [], Value 1)
    | x :: s =>
        let '(labels, c, so_far) := walk s in
        let i := index x labels in
        (if (i <? length labels)%nat then labels else labels ++ [x], grow c i,
         a <- so_far ;; if Qeq_bool a 0 then Value a else b <- step c i ;; Value (Qred b * a))
    end.

  Lemma walk_right s : fst (walk s) = (blocks s, sizes s) /\ forall q, snd (walk s) = Value q ->
    law p s = Q2R q.
  Proof.
    induction s as [|x s IH]; [split; [easy|intros q [= <-]; simpl; lra]|]. cbn [walk law].
    destruct (walk s) as [[labels c] so_far], IH as [[= -> ->] IH]. split; [easy|]. cbn [snd] in *.
    destruct so_far as [a| |]; try easy. rewrite (IH a) by easy. cbn [bind].
    destruct (equal_spec a 0) as [E|]; [intros q [= <-]; rewrite E; lra|]. fold (seat x s).
    destruct step as [b| |] eqn:E; try easy. intros q H. cbn [bind] in H.
    replace q with (Qred b * a)%Q by congruence.
    rewrite (step_right _ _ _ E), Q2R_mult, (Qeq_eqR _ _ (Qred_correct b)). ring.
  Qed.
End Rule.

(** The blocks and their sizes, in one pass. *)
Fixpoint tally (s : partition) : list nat * list nat :=
  match s with
  | [] => ([], [])
  | x :: s => let (labels, c) := tally s in let i := index x labels in
      (if (i <? length labels)%nat then labels else labels ++ [x], grow c i)
  end.

Lemma tally_right s : tally s = (blocks s, sizes s).
Proof. induction s; simpl; now rewrite ?IHs. Qed.

Definition at_sizes p c : outcome := compute c p (view c 0).

Lemma mass_right p n z : gather add 0 (at_sizes p) (states n) = Value z -> mass p n = Q2R z.
Proof.
  pose proof (gather_right add 0 Rplus 0 (fun c => c) (at_sizes p) _ _ (states n)
    Q2R_add ltac:(lra) (fun c => compute_right c p 0)) as Mass.
  rewrite map_id in Mass. intros H. rewrite H in Mass. apply Mass.
Qed.

Definition chance (m : candidate) (s : partition) : outcome :=
  match m, s with
  | weights old new, _ => snd (walk false old new s)
  | ppf old new, _ => snd (walk true old new s)
  | _, [] => Value 1
  | eppf p, _ => at_sizes p (snd (tally s))
  | normalised_eppf p, _ => x <- at_sizes p (snd (tally s)) ;;
      z <- gather add 0 (at_sizes p) (states (length s)) ;; divide x z
  end.

Lemma chance_right m s q : chance m s = Value q -> probability m s = Q2R q.
Proof.
  destruct m; [apply (walk_right false)|apply (walk_right true)|..];
    (destruct s as [|x s]; [intros [= <-]; simpl; lra|]); unfold chance, probability;
    rewrite tally_right; cbn [snd]; generalize (compute_right (sizes (x :: s)) p 0);
    fold (at_sizes p (sizes (x :: s))); (destruct at_sizes as [a| |]; [|easy..]); intros [_ ->].
  - now intros [= ->].
  - destruct gather as [z| |] eqn:Z; [|easy..]. cbn [bind]. intros H.
    pose proof (divide_right a z) as Quotient. rewrite H in Quotient.
    rewrite (mass_right _ _ _ Z). apply Quotient.
Qed.

Definition is (a : outcome) (good : Q -> bool) : bool :=
  match a with Value q => good q | _ => false end.
Definition is_undefined (a : outcome) : bool := match a with Undefined => true | _ => false end.
Definition differs (a b : Q) : bool := negb (Qeq_bool a b).

Lemma is_true a good : is a good = true -> exists q, a = Value q /\ good q = true.
Proof. destruct a; try easy. now exists q. Qed.

Lemma differs_true a b : differs a b = true -> Q2R a <> Q2R b.
Proof. unfold differs. now destruct (equal_spec a b). Qed.

(** After the items [start], the same further items in two orders have different probabilities. *)
Theorem unequal m start s t :
  forallb (fun x => times s x =? times t x)%nat (s ++ t) &&
  is (chance m (s ++ start)) (fun a => is (chance m (t ++ start)) (differs a)) = true ->
    ~ exchangeable m.
Proof.
  intros [Counts (a & A%chance_right &
    (b & B%chance_right & Differ%differs_true)%is_true)%is_true]%andb_prop [_ Law].
  apply Differ. rewrite <- A, <- B. apply (ignores_order _ _ (Law _) _ _ (le_n _)).
  apply Permutation_app_tail, (Permutation_count_occ Nat.eq_dec). intros x.
  rewrite forallb_forall in Counts.
  destruct (in_dec Nat.eq_dec x (s ++ t)) as [H|H]; [now apply Nat.eqb_eq, Counts|].
  rewrite (count_occ_not_In Nat.eq_dec), count_occ_app in H. lia.
Qed.

(** A rule gets to the partition x :: s, and there its weights give no probabilities. *)
Theorem no_probabilities (sums_to_1 : bool) old new x s :
  let m := if sums_to_1 then ppf old new else weights old new in
  let t := total_Q old new (snd (tally (x :: s))) in
  is (chance m (x :: s)) (fun a => differs a 0) &&
  (is_undefined t || is t (fun t => if sums_to_1 then differs t 1 else Qeq_bool t 0)) = true ->
    ~ exchangeable m.
Proof.
  rewrite tally_right. assert (N : x :: s <> []) by easy. assert (N' : sizes (x :: s) <> [])
    by apply grow_nonempty.
  revert N N'. generalize (x :: s). clear. intros s N N' m t.
  intros [(a & A%chance_right & Reached%differs_true)%is_true Bad]%andb_prop [Valid Law].
  specialize (Valid s N). rewrite <- A in Reached. replace (Q2R 0) with 0 in Reached by lra.
  pose proof (total_right old new (sizes s)) as T. cbn [snd] in t. fold t in T.
  destruct t as [q| |]; [destruct T as [_ T]|destruct sums_to_1; now apply T, Valid|easy].
  destruct sums_to_1; destruct (Valid Reached) as [_ Positive]; cbn [orb is_undefined is] in Bad.
  - apply differs_true in Bad. destruct (fresh_label s) as [y Hy].
    pose proof (addition_rule _ _ (Law _) s y (le_n _) Hy) as Sum.
    unfold m, probability in Sum, Reached.
    rewrite children in Sum by easy. destruct (sizes s); [easy|].
    change (started ?w (?n :: ?c)) with (w (n :: c)) in Sum.
    rewrite T in Sum. apply Bad. nra.
  - destruct (equal_spec q 0); [lra|easy].
Qed.

Lemma in_states n : forall c, In c (states n) -> exists s, sizes s = c /\ length s = n.
Proof.
  induction n as [|n IH]; [intros c [<-|[]]; now exists []|].
  intros c (d & (s & <- & <-)%IH & (i & <- & Hi%in_seats)%in_map_iff)%in_flat_map.
  destruct (label_of_seat s i Hi) as [x <-]. now exists (x :: s).
Qed.

(** An EPPF is undefined or negative at the partition x :: s. One that is divided by its total is
    undefined if that total is, or is 0. *)
Theorem no_probability m x s :
  let c := snd (tally (x :: s)) in
  match m with
  | eppf p => is_undefined (at_sizes p c)
  | normalised_eppf p => let all := states (length (x :: s)) in
      existsb (fun c => is_undefined (at_sizes p c)) all ||
      is (gather add 0 (at_sizes p) all) (fun z => Qeq_bool z 0)
  | _ => false
  end || is (chance m (x :: s)) (fun a => test Less a 0) = true -> ~ exchangeable m.
Proof.
  rewrite tally_right. cbn [snd]. assert (N : x :: s <> []) by easy. revert N.
  generalize (x :: s). clear. intros s N.
  assert (Fault : forall p c, is_undefined (at_sizes p c) = true -> ~ defined p c 0).
  { intros p c. generalize (compute_right c p 0). unfold at_sizes.
    destruct compute; simpl; auto; discriminate. }
  intros [Bad|(a & A%chance_right & Negative)%is_true]%Bool.orb_prop [Valid Law].
  - destruct m; [easy..|exact (Fault p _ Bad (Valid s N))|].
    apply Bool.orb_prop in Bad as [(c & State & Bad)%existsb_exists|(z & Z%mass_right & Zero)%is_true].
    + apply in_states in State as (t & <- & Length). apply (Fault _ _ Bad), (Valid t).
      now destruct s, t.
    + destruct (equal_spec z 0); [|easy]. apply (Valid s N). lra.
  - pose proof (nonnegative _ _ (Law _) s (le_n _)).
    destruct (test_spec Less a 0); [|easy]. simpl in *. lra.
Qed.

(** The children of s do not sum to it. *)
Theorem wrong_sum m s new :
  negb (existsb (Nat.eqb new) s) &&
  is (gather add 0 (fun x => chance m (x :: s)) (fst (tally s) ++ [new]))
    (fun t => is (chance m s) (differs t)) = true ->
  ~ exchangeable m.
Proof.
  rewrite tally_right. cbn [fst].
  intros [New (t & T & (a & A%chance_right & Differ%differs_true)%is_true)%is_true]%andb_prop
    [_ Law].
  apply Differ. rewrite <- A, <- (addition_rule _ _ (Law _) s new (le_n _)).
  - clear - T. revert t T.
    induction (blocks s ++ [new]) as [|x l IH]; [intros t [= <-]; simpl; lra|].
    cbn [gather fold_right total]. fold (gather add 0 (fun x => chance m (x :: s)) l).
    destruct chance eqn:E; try easy. destruct gather; try easy. intros t [= <-].
    now rewrite Q2R_add, (chance_right _ _ _ E), (IH _ eq_refl).
  - intros H. rewrite (proj2 (existsb_exists _ _)) in New; [easy|]. exists new.
    now rewrite Nat.eqb_refl.
Qed.
