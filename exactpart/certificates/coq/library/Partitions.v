(** * Definitions: exchangeable random partitions *)

(* The libraries and their lemmas changed names in later versions, which warn of the old ones. *)
Set Warnings "-deprecated".
From Coq Require Import ZArith Rbase Rfunctions R_sqrt QArith Qreals Qround Lia Lra.
From Coq Require Import List Permutation.
Import ListNotations.
Open Scope R_scope.

(** A partition is a list of labels, one for each item, with the newest item first. Items with
    equal labels share a block. So to permute the items is to permute the list. *)
Definition partition := list nat.

(** The position of x in a list, from 0, or the list's length if x is not in it. *)
Fixpoint index (x : nat) (l : list nat) : nat :=
  match l with
  | [] => 0
  | y :: l => if Nat.eqb x y then 0 else S (index x l)
  end.

(** The blocks' labels, in order of appearance. *)
Fixpoint blocks (s : partition) : list nat :=
  match s with
  | [] => []
  | x :: s => let old := blocks s in if Nat.ltb (index x old) (length old) then old else old ++ [x]
  end.

(** With k blocks, the seats are 0, ..., k. The last of them opens a new block. *)
Definition seat (x : nat) (s : partition) : nat := index x (blocks s).
Definition seats (c : list nat) : list nat := seq 0 (S (length c)).

(** The block sizes c, after one more item has taken seat i. *)
Fixpoint grow (c : list nat) (i : nat) : list nat :=
  match c, i with
  | [], _ => [1%nat]
  | m :: c, O => S m :: c
  | m :: c, S i => m :: grow c i
  end.

Fixpoint sizes (s : partition) : list nat :=
  match s with
  | [] => []
  | x :: s => grow (sizes s) (seat x s)
  end.

Definition total {A} (f : A -> R) (l : list A) : R := fold_right (fun x t => f x + t) 0 l.
Definition product {A} (f : A -> R) (l : list A) : R := fold_right (fun x t => f x * t) 1 l.

(** P gives the probability of each partition of up to n items. The next item has an old label or
    a new one, and the order of the items does not matter. *)
Record exchangeable_up_to (n : nat) (P : partition -> R) : Prop := {
  starts_at_1 : P [] = 1;
  nonnegative : forall s, (length s <= n)%nat -> 0 <= P s;
  addition_rule : forall s new, (length s < n)%nat -> ~ In new s ->
    total (fun x => P (x :: s)) (blocks s ++ [new]) = P s;
  ignores_order : forall s t, (length s <= n)%nat -> Permutation s t -> P s = P t
}.

Definition exchangeable_law (P : partition -> R) : Prop := forall n, exchangeable_up_to n P.

(** A rule gives the probability p c i of seat i, when the block sizes are c. *)
Definition rule := list nat -> nat -> R.

Fixpoint law (p : rule) (s : partition) : R :=
  match s with
  | [] => 1
  | x :: s => law p s * p (sizes s) (seat x s)
  end.
