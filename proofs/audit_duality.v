(* audit-duality: Weak duality for unlabelled votes. `exactvote prove audit-duality --coq` prints
   this statement with its proof. *)

Require Import prelude.

(* d_k is the proportion of cases with pattern k, which is observed without labels. *)
Definition d (t : Z) (s : Z -> Z) (c : Z -> R) (k : Z) : R :=
  \sum_(1 <= j <= t) c j * exactly (s j) k.

Definition audit_duality : Prop :=
  forall (m n t : Z) (s : Z -> Z) (a b c f y z : Z -> R) (T : Z -> Z -> Z),
  (n >= 1)%Z /\ (m >= 1)%Z ->
  (forall j : Z, (1 <= j <= t)%Z -> (1 <= s j <= m)%Z) ->
  (forall j : Z, (1 <= j <= t)%Z -> c j >= 0) ->
  \sum_(1 <= j <= t) c j = 1 ->
  (forall i : Z, (1 <= i <= n)%Z -> a i <= \sum_(1 <= j <= t) c j * T i j <= b i) ->
  (forall j : Z, (1 <= j <= t)%Z -> z (s j) <= f j - (\sum_(1 <= i <= n) y i * T i j)) ->
  (\sum_(1 <= i <= n) Rmin (y i * a i) (y i * b i)) + (\sum_(1 <= k <= m) z k * d t s c k) <=
    \sum_(1 <= j <= t) c j * f j.
