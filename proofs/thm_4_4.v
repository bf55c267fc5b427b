(* thm-4.4: A bound on the probability that all decisions are correct. `exactvote prove thm-4.4
   --coq` prints this statement with its proof. *)

Require Import prelude.

(* T_{i,j} is 1 if voter i is correct, so the column sum u_j counts the correct votes. *)
Definition u (n : Z) (T : Z -> Z -> Z) (j : Z) : Z :=
  (\sum_(1 <= i <= n) T i j)%Z.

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

Definition thm_4_4_the_bound : Prop :=
  forall (k_0 n r t : Z) (w : Z -> R) (T : Z -> Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= T i j <= 1)%Z) ->
  (forall i : Z, (1 <= i <= n)%Z -> (\sum_(1 <= j <= t) T i j = r)%Z) ->
  w 0%Z = 0 ->
  (forall k : Z, (1 <= k <= n)%Z -> w k > 0) ->
  (1 <= k_0 <= n)%Z ->
  (forall k : Z, (1 <= k <= n)%Z -> powerRZ (w k) k_0 <= powerRZ (w k_0) k) ->
  powerRZ (\prod_(1 <= j <= t) w (u n T j)) k_0 <= powerRZ (w k_0) (n * r).

Definition thm_4_4_attainment : Prop :=
  forall (k_0 n r t : Z) (w : Z -> R),
  (n >= 1)%Z /\ (t >= 1)%Z /\ (0 <= r)%Z /\ (r <= t)%Z ->
  (k_0 >= 1)%Z ->
  (t * k_0 = n * r)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= C r t i j <= 1)%Z) /\
  (forall i : Z, (1 <= i <= n)%Z -> (\sum_(1 <= j <= t) C r t i j = r)%Z) /\
  powerRZ (\prod_(1 <= j <= t) w (c n r t j)) k_0 = powerRZ (w k_0) (n * r).
