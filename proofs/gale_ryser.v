(* gale-ryser: The feasible margins of a (0,1)-table. `exactvote prove gale-ryser --coq` prints
   this statement with its proof. *)

Require Import prelude.

(* The conjugate r^{\ast}_j counts the rows with at least j ones. It is the sum of column j when
   every row is left-justified. *)
Definition conjugate (n : Z) (r : Z -> Z) (j : Z) : Z :=
  (\sum_(1 <= i <= n) at_least (r i) j)%Z.

(* The greedy table G is filled row by row. N_{i,j} is the demand of column j: the number of ones
   that it still requires after the first i rows. *)
Definition N (t : Z) (r s : Z -> Z) : Z -> Z -> Z :=
  recursion
  (fun (i j : Z) => s j)
  (fun (previous : Z -> Z) (i j : Z) =>
    (previous j - (at_least (\sum_(1 <= k <=
    t) at_least (previous k) (previous (Z.max (r i) 1)%Z + 1)) j +
    at_least (\sum_(1 <= k <= t) at_least (previous k) (previous (Z.max (r i) 1)%Z)) j -
    at_least ((\sum_(1 <= k <= t) at_least (previous k) (previous (Z.max (r i) 1)%Z)) +
    (\sum_(1 <= k <= t) at_least (previous k) (previous (Z.max (r i) 1)%Z + 1)) - r i) j))%Z).

(* Each row assigns its ones to the columns of largest demand. v_i is the minimum demand that row
   i serves, or the maximum demand if it has no ones. *)
Definition v (t : Z) (r s : Z -> Z) (i : Z) : Z :=
  N t r s (i - 1) (Z.max (r i) 1).

(* a_i counts the columns with demand above v_i. Each of them receives a one. *)
Definition a (t : Z) (r s : Z -> Z) (i : Z) : Z :=
  (\sum_(1 <= k <= t) at_least (N t r s (i - 1) k) (v t r s i + 1))%Z.

(* b_i counts those with demand at least v_i, so columns a_i + 1 to b_i are tied at that demand. *)
Definition b (t : Z) (r s : Z -> Z) (i : Z) : Z :=
  (\sum_(1 <= k <= t) at_least (N t r s (i - 1) k) (v t r s i))%Z.

(* G_{i,j} is 1 in the first a_i columns. The remaining ones of row i go to the last of the tied
   columns, which keeps the demands non-increasing. *)
Definition G (t : Z) (r s : Z -> Z) (i j : Z) : Z :=
  (at_least (a t r s i) j + at_least (b t r s i) j - at_least (b t r s i + a t r s i - r i) j)%Z.

Definition gale_ryser_necessity : Prop :=
  forall (n t : Z) (r s : Z -> Z) (T : Z -> Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= T i j <= 1)%Z) ->
  (forall i : Z, (1 <= i <= n)%Z -> (\sum_(1 <= j <= t) T i j = r i)%Z) ->
  (forall j : Z, (1 <= j <= t)%Z -> (\sum_(1 <= i <= n) T i j = s j)%Z) ->
  (forall k : Z, (0 <= k <= t)%Z ->
    (\sum_(1 <= j <= k) s j <= \sum_(1 <= j <= k) conjugate n r j)%Z) /\
  (\sum_(1 <= j <= t) s j = \sum_(1 <= i <= n) r i)%Z.

Definition gale_ryser_sufficiency : Prop :=
  forall (n t : Z) (r s : Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> (0 <= r i <= t)%Z) ->
  (forall j : Z, (1 <= j <= t - 1)%Z -> (s j >= s (j + 1))%Z) ->
  (forall k : Z, (0 <= k <= t)%Z ->
    (\sum_(1 <= j <= k) s j <= \sum_(1 <= j <= k) conjugate n r j)%Z) ->
  (\sum_(1 <= j <= t) s j = \sum_(1 <= i <= n) r i)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= G t r s i j <= 1)%Z) /\
  (forall i : Z, (1 <= i <= n)%Z -> (\sum_(1 <= j <= t) G t r s i j = r i)%Z) /\
  (forall j : Z, (1 <= j <= t)%Z -> (\sum_(1 <= i <= n) G t r s i j = s j)%Z).
