(* equal-rows: Equal row sums admit any column sums. `exactvote prove equal-rows --coq` prints
   this statement with its proof. *)

Require Import prelude.

(* Assign the ones cyclically, column by column: each column starts after the row where the
   previous one ended, and wraps from the last row to the first. z_j is the row where column j
   ends, or 0 if that is the last row. *)
Definition z (n : Z) (s : Z -> Z) : Z -> Z :=
  recursion
  (fun (j : Z) => 0%Z)
  (fun (previous j : Z) => (previous + s j - n * at_least (previous + s j) n)%Z).

(* e_j is 1 if column j reaches the last row, and 0 otherwise. *)
Definition e (n : Z) (s : Z -> Z) (j : Z) : Z :=
  at_least (z n s (j - 1) + s j) n.

(* C is the resulting cyclic table: column j has its ones after position z_{j-1} and up to z_j,
   in cyclic order. *)
Definition C (n : Z) (s : Z -> Z) (j i : Z) : Z :=
  (at_least (z n s j) i - at_least (z n s (j - 1)) i + e n s j)%Z.

Definition equal_rows_the_table : Prop :=
  forall (n r t : Z) (s : Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z /\ (0 <= r)%Z /\ (r <= t)%Z ->
  (forall j : Z, (1 <= j <= t)%Z -> (0 <= s j <= n)%Z) ->
  (\sum_(1 <= j <= t) s j = n * r)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= C n s j i <= 1)%Z) /\
  (forall i : Z, (1 <= i <= n)%Z -> (\sum_(1 <= j <= t) C n s j i = r)%Z) /\
  (forall j : Z, (1 <= j <= t)%Z -> (\sum_(1 <= i <= n) C n s j i = s j)%Z).

Definition equal_rows_Gale_and_Ryser_s_condition : Prop :=
  forall (n r t : Z) (s : Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z /\ (0 <= r)%Z /\ (r <= t)%Z ->
  (forall j : Z, (1 <= j <= t)%Z -> (0 <= s j <= n)%Z) ->
  (\sum_(1 <= j <= t) s j = n * r)%Z ->
  forall k : Z, (0 <= k <= t)%Z -> (\sum_(1 <= j <= k) s j <= n * Z.min r k)%Z.
