(** * Definitions: formulas, and the models that they state *)

(** Every real is a number. Those that are given as rationals can also be computed with. *)
Inductive number := Rational (q : Q) | Real (x : R).
Definition real (a : number) : R := match a with Rational q => Q2R q | Real x => x end.
Definition whole (x : R) : Prop := IZR (Int_part x) = x.

(** x (x + h) (x + 2h) ..., with m factors. For h = 0, 1 and -1 it is a power, a rising factorial
    and a falling one. For m < 0 it is 1/((x - h) (x - 2h) ...), with -m factors. *)
Fixpoint stepped (x h : R) (m : nat) : R :=
  match m with O => 1 | S m => stepped x h m * (x + INR m * h) end.
Definition above (x h : R) (m : Z) : R := stepped x h (Z.to_nat m).
Definition below (x h : R) (m : Z) : R := stepped (x - h) (- h) (Z.to_nat (- m)).

Inductive operation := Plus | Minus | Times | Over | Factors (h : Z) | Call (g : R -> R).

Definition result (o : operation) (x y : R) : R :=
  match o with
  | Plus => x + y
  | Minus => x - y
  | Times => x * y
  | Over => x / y
  | Factors h => above x (IZR h) (Int_part y) / below x (IZR h) (Int_part y)
  | Call g => g x
  end.

(** Coq gives x/0 a value. Here it has none, and nor has a number of factors that is not whole. *)
Definition has_result (o : operation) (x y : R) : Prop :=
  match o with
  | Over => y <> 0
  | Factors h => whole y /\ below x (IZR h) (Int_part y) <> 0
  | Call _ => 0 < x
  | _ => True
  end.

Inductive relation := Less | Equal | WholeApart.

Definition related (r : relation) (x y : R) : Prop :=
  match r with Less => x < y | Equal => x = y | WholeApart => whole (x - y) end.

Definition decide r x y : {related r x y} + {~ related r x y} :=
  match r with Less => Rlt_dec _ _ | Equal => Req_EM_T _ _ | WholeApart => Req_EM_T _ _ end.

Inductive formula :=
  | Constant (a : number)
  | Items | Blocks | Size | Position
  | Apply (o : operation) (f g : formula)
  | Floor (f : formula)
  | Branch (r : relation) (f g yes no : formula)
  | Sum (f : formula)
  | Product (f : formula)
  | Indexed (adds : bool) (f : number -> formula) (first last : formula).

(** The whole numbers from a to b. There are none if b < a. *)
Definition span (a b : Z) : list number :=
  map (fun d => Rational (inject_Z (a + Z.of_nat d))) (seq 0 (Z.to_nat (b + 1 - a))).

(** A formula is read at the block sizes c, with block i in hand. *)
Fixpoint value (f : formula) (c : list nat) (i : nat) : R :=
  match f with
  | Constant a => real a
  | Items => INR (list_sum c)
  | Blocks => INR (length c)
  | Size => INR (nth i c O)
  | Position => INR (S i)
  | Apply o f g => result o (value f c i) (value g c i)
  | Floor f => IZR (Int_part (value f c i))
  | Branch r f g yes no =>
      if decide r (value f c i) (value g c i) then value yes c i else value no c i
  | Sum f => total (value f c) (seq 0 (length c))
  | Product f => product (value f c) (seq 0 (length c))
  | Indexed adds f a b => (if adds then total else product)
      (fun x => value (f x) c i) (span (Int_part (value a c i)) (Int_part (value b c i)))
  end.

Fixpoint defined (f : formula) (c : list nat) (i : nat) : Prop :=
  match f with
  | Apply o f g => defined f c i /\ defined g c i /\ has_result o (value f c i) (value g c i)
  | Floor f => defined f c i
  | Branch r f g yes no => defined f c i /\ defined g c i /\
      if decide r (value f c i) (value g c i) then defined yes c i else defined no c i
  | Sum f | Product f => forall u, (u < length c)%nat -> defined f c u
  | Indexed _ f a b =>
      defined a c i /\ defined b c i /\ whole (value a c i) /\ whole (value b c i) /\
      forall x, In x (span (Int_part (value a c i)) (Int_part (value b c i))) -> defined (f x) c i
  | _ => True
  end.

Inductive condition :=
  Compare (r : relation) (f g : formula) | Not (t : condition) | And (s t : condition).

Fixpoint If (t : condition) (yes no : formula) : formula :=
  match t with
  | Compare r f g => Branch r f g yes no
  | Not t => If t no yes
  | And s t => If s (If t yes no) no
  end.

(** A condition on the parameters. Where a comparison is undefined it neither holds nor fails. *)
Fixpoint has_truth (truth : bool) (t : condition) : Prop :=
  match t with
  | Compare r f g => defined f [] 0 /\ defined g [] 0 /\
      let it := related r (value f [] 0) (value g [] 0) in if truth then it else ~ it
  | Not t => has_truth (negb truth) t
  | And s t => (if truth then and else or) (has_truth truth s) (has_truth truth t)
  end.
Definition holds := has_truth true.

(** A candidate gives the weights of an old block and a new one, or their probabilities, or the
    probability of a whole partition. The first item opens a block without consulting it. *)
Inductive candidate := weights (old new : formula) | ppf (old new : formula) | eppf (p : formula)
  | normalised_eppf (p : formula).

(** The block sizes of each set partition of n items, and the sum of p over them all. *)
Fixpoint states (n : nat) : list (list nat) :=
  match n with O => [[]] | S n => flat_map (fun c => map (grow c) (seats c)) (states n) end.
Definition mass (p : formula) (n : nat) : R := total (fun c => value p c 0) (states n).

Definition at_seat (old new : formula) (c : list nat) (i : nat) : formula :=
  if Nat.ltb i (length c) then old else new.
Definition weight old new : rule := fun c i => value (at_seat old new c i) c i.
Definition normalised (w : rule) : rule := fun c i => w c i / total (w c) (seats c).
Definition started (p : rule) : rule := fun c i => match c with [] => 1 | _ => p c i end.

Definition probability (m : candidate) (s : partition) : R :=
  match m with
  | weights old new => law (started (normalised (weight old new))) s
  | ppf old new => law (started (weight old new)) s
  | eppf p => match s with [] => 1 | _ => value p (sizes s) 0 end
  | normalised_eppf p => match s with [] => 1 | _ => value p (sizes s) 0 / mass p (length s) end
  end.

(** Wherever a rule gets to, its weights are defined, at least 0, and not all 0.
    An EPPF is defined everywhere. *)
Definition valid (m : candidate) : Prop := forall s, s <> [] -> let c := sizes s in
  match m with
  | weights old new | ppf old new => probability m s <> 0 ->
      (forall i, In i (seats c) -> defined (at_seat old new c i) c i /\ 0 <= weight old new c i)
      /\ 0 < total (weight old new c) (seats c)
  | eppf p => defined p c 0
  | normalised_eppf p => defined p c 0 /\ mass p (length s) <> 0
  end.

(** For a [ppf], the addition rule says that its probabilities sum to 1. *)
Definition exchangeable (m : candidate) : Prop := valid m /\ exchangeable_law (probability m).

(** The way that formulas are typed. *)
Module Syntax.
  Coercion Constant : number >-> formula.
  Definition numeral (z : Z) : formula := Constant (Rational (z # 1)).
  Definition digits (f : formula) :=
    match f with Constant (Rational (z # 1)) => Some z | _ => None end.
  Declare Scope formula_scope.
  Delimit Scope formula_scope with formula.
  Bind Scope formula_scope with formula condition.
  Number Notation formula numeral digits : formula_scope.
  Infix "+" := (Apply Plus) : formula_scope.
  Infix "-" := (Apply Minus) : formula_scope.
  Infix "*" := (Apply Times) : formula_scope.
  Infix "/" := (Apply Over) : formula_scope.
  Infix "^" := (Apply (Factors 0)) : formula_scope.
  Notation "- f" := (Apply Times (numeral (-1)) f) : formula_scope.
  Infix "<" := (Compare Less) : formula_scope.
  Infix "==" := (Compare Equal) : formula_scope.
  Notation "f <= g" := (Not (Compare Less g f)) : formula_scope.
  Notation "f > g" := (Compare Less g f) (only parsing) : formula_scope.
  Notation "f >= g" := (Not (Compare Less f g)) (only parsing) : formula_scope.
  Notation "f <> g" := (Not (Compare Equal f g)) : formula_scope.
  Infix "/\" := And : formula_scope.
  Notation "s \/ t" := (Not (And (Not s) (Not t))) : formula_scope.

  Definition n := Items.
  Definition k := Blocks.
  Definition n_j := Size.
  Definition j := Position.
  Definition everywhere : condition := 0 < 1.
  Definition integer (f : formula) : condition := Compare WholeApart f 0.
  Definition sum := Sum.
  Definition prod := Product.
  Definition sum_over := Indexed true.
  Definition prod_over := Indexed false.
  Definition count (m : formula) : formula := Sum (If (n_j == m) 1 0).
  Definition min (f g : formula) : formula := If (g < f) g f.
  Definition max (f g : formula) : formula := If (f < g) g f.
  Definition abs (f : formula) : formula := If (f < 0) (- f) f.
  Definition floor := Floor.
  Definition ceil (f : formula) : formula := - Floor (- f).
  Definition rf := Apply (Factors 1).
  Definition ff := Apply (Factors (-1)).
  Definition factorial (m : formula) : formula := rf 1 m.
  Definition Gamma (m : formula) : formula := factorial (m - 1).
  (** 1/m!, which is 0 at the poles m = -1, -2, ..., where ff 0 (- m) has the factor 0. *)
  Definition over_factorial (m : formula) : formula := ff 0 (- m).
  Definition binomial (x m : formula) : formula := ff x m / factorial m.
  (** Of a formula in the parameters alone. *)
  Definition sqrt (f : formula) : formula := If (f < 0) (1 / 0) (Real (sqrt (value f [] 0))).
End Syntax.

(** A verdict that needs Gamma between the whole numbers is about every function with these three
    properties. Euler's is one of them. *)
Class gamma_function := { gamma_at : R -> R; gamma_at_1 : gamma_at 1 = 1;
  gamma_recurrence : forall x, 0 < x -> gamma_at (x + 1) = gamma_at x * x;
  gamma_positive : forall x, 0 < x -> 0 < gamma_at x }.
Module RealGamma.
  Definition Gamma {Euler : gamma_function} (f : formula) := Apply (Call gamma_at) f f.
End RealGamma.
