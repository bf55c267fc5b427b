(* weight-duality: Weak duality for a weighted vote. `exactvote prove weight-duality --coq`
   prints this statement with its proof. *)

Require Import prelude.

(* For large P, K_{i,s} is the maximum sum of multipliers over the subsets of the first i voters
   with weight exactly s, and is very negative if there is no such subset. The two branches
   exclude and include voter i. *)
Definition K (P : R) (v : Z -> Z) (y : Z -> R) : Z -> Z -> R :=
  recursion
  (fun (i s : Z) => P * (exactly s 0 - 1))
  (fun (previous : Z -> R) (i s : Z) => Rmax (previous s) (previous (s - v i)%Z + y i)).

(* T_{i,j} is 1 if voter i is correct, so R_j is the weight of the correct voters. *)
Definition R' (n : Z) (v : Z -> Z) (T : Z -> Z -> Z) (j : Z) : Z :=
  (\sum_(1 <= i <= n) v i * T i j)%Z.

Definition weight_duality : Prop :=
  forall (W n t : Z) (P y_0 : R) (v : Z -> Z) (a b c w y : Z -> R) (T : Z -> Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= T i j <= 1)%Z) ->
  (forall j : Z, (1 <= j <= t)%Z -> c j >= 0) ->
  \sum_(1 <= j <= t) c j = 1 ->
  (forall i : Z, (1 <= i <= n)%Z -> a i <= \sum_(1 <= j <= t) c j * T i j <= b i) ->
  (forall i : Z, (1 <= i <= n)%Z -> (v i >= 0)%Z) ->
  (\sum_(1 <= i <= n) v i <= W)%Z ->
  (forall s : Z, (0 <= s <= W)%Z -> y_0 + K P v y n s <= w s) ->
  y_0 + (\sum_(1 <= i <= n) Rmin (y i * a i) (y i * b i)) <=
    \sum_(1 <= j <= t) c j * w (R' n v T j).
