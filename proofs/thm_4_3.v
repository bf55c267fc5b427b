(* thm-4.3: Balanced columns maximise the probability that all decisions are correct. `exactvote
   prove thm-4.3 --coq` prints this statement with its proof. *)

Require Import prelude.

(* T_{i,j} is 1 if voter i is correct, so the column sum u_j counts the correct votes. *)
Definition u (n : Z) (T : Z -> Z -> Z) (j : Z) : Z :=
  (\sum_(1 <= i <= n) T i j)%Z.

(* M is the probability that all decisions are correct if s columns have a + 1 ones and the
   others have a. *)
Definition M (a n s t : Z) : R :=
  powerRZ (a / n) (t - s) * powerRZ ((a + 1) / n) s.

(* Assign the ones cyclically, row by row: each row starts after the column where the previous
   one ended, and wraps from the last column to the first. z_i is the column where row i ends, or
   0 if that is the last column. *)
Definition z (r t : Z) : Z -> Z :=
  recursion
  (fun (i : Z) => 0%Z)
  (fun (previous i : Z) => (previous + r - t * at_least (previous + r) t)%Z).

(* e_i is 1 if row i reaches the last column, and 0 otherwise. *)
Definition e (r t i : Z) : Z :=
  at_least (z r t (i - 1) + r) t.

(* C is the resulting cyclic table: row i has its ones after position z_{i-1} and up to z_i, in
   cyclic order. *)
Definition C (r t i j : Z) : Z :=
  (at_least (z r t i) j - at_least (z r t (i - 1)) j + e r t i)%Z.

(* c_j is its j-th column sum. *)
Definition c (n r t j : Z) : Z :=
  (\sum_(1 <= i <= n) C r t i j)%Z.

Definition thm_4_3_the_bound_and_its_equality_case : Prop :=
  forall (a n r s t : Z) (w : Z -> R) (T : Z -> Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= T i j <= 1)%Z) ->
  (forall i : Z, (1 <= i <= n)%Z -> (\sum_(1 <= j <= t) T i j = r)%Z) ->
  (forall k : Z, (0 <= k <= n)%Z -> w k = k / n) ->
  (n * r = a * t + s)%Z /\ (a >= 1)%Z /\ (0 <= s)%Z /\ (s < t)%Z ->
  \prod_(1 <= j <= t) w (u n T j) <= M a n s t /\
  (\prod_(1 <= j <= t) w (u n T j) = M a n s t <->
    (forall j : Z, (1 <= j <= t)%Z -> (a <= u n T j <= a + 1)%Z)).

Definition thm_4_3_attainment : Prop :=
  forall (a n r s t : Z) (w : Z -> R),
  (n >= 1)%Z /\ (t >= 1)%Z /\ (0 <= r)%Z /\ (r <= t)%Z ->
  (forall k : Z, (0 <= k <= n)%Z -> w k = k / n) ->
  (n * r = a * t + s)%Z /\ (a >= 1)%Z /\ (0 <= s)%Z /\ (s < t)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= C r t i j <= 1)%Z) /\
  (forall i : Z, (1 <= i <= n)%Z -> (\sum_(1 <= j <= t) C r t i j = r)%Z) /\
  \prod_(1 <= j <= t) w (c n r t j) = M a n s t.
