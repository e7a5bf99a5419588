(** * Whole numbers among the reals *)

Lemma floor_is z x : IZR z <= x < IZR z + 1 -> Int_part x = z.
Proof. intros H. unfold Int_part. rewrite <- (up_tech x z); rewrite ?plus_IZR; lia || lra. Qed.

Lemma floor_IZR z : Int_part (IZR z) = z.
Proof. apply floor_is. lra. Qed.

Lemma whole_IZR z : whole (IZR z).
Proof. unfold whole. now rewrite floor_IZR. Qed.

Lemma whole_INR m : whole (INR m).
Proof. rewrite INR_IZR_INZ. apply whole_IZR. Qed.

Lemma whole_plus {x y} : whole x -> whole y -> whole (x + y).
Proof. intros <- <-. rewrite <- plus_IZR. apply whole_IZR. Qed.

Lemma whole_times {x y} : whole x -> whole y -> whole (x * y).
Proof. intros <- <-. rewrite <- mult_IZR. apply whole_IZR. Qed.

Lemma whole_gap {x} : whole x -> -1 < x -> 0 <= x.
Proof. intros <- H. apply lt_IZR in H. apply IZR_le. lia. Qed.

Lemma whole_less x y : whole x -> whole y -> x < y -> x + 1 <= y.
Proof. intros <- <- H. apply lt_IZR in H. rewrite <- plus_IZR. apply IZR_le. lia. Qed.
