(* kuncheva: The limits of a majority of equally accurate voters. `exactvote prove kuncheva
   --coq` prints this statement with its proof. *)

Require Import prelude.

(* T_{i,j} is 1 if voter i is correct, so the column sum u_j counts the correct votes. *)
Definition u (n : Z) (T : Z -> Z -> Z) (j : Z) : Z :=
  (\sum_(1 <= i <= n) T i j)%Z.

(* Q_l is the probability that at least l voters are correct. *)
Definition Q (n t : Z) (c : Z -> R) (T : Z -> Z -> Z) (l : Z) : R :=
  \sum_(1 <= j <= t) c j * at_least (u n T j) l.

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

Definition kuncheva_the_limits : Prop :=
  forall (m n t : Z) (p : R) (c : Z -> R) (T : Z -> Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= T i j <= 1)%Z) ->
  (forall j : Z, (1 <= j <= t)%Z -> c j >= 0) ->
  \sum_(1 <= j <= t) c j = 1 ->
  (forall i : Z, (1 <= i <= n)%Z -> \sum_(1 <= j <= t) c j * T i j = p) ->
  (m >= 0)%Z /\ (n = 2 * m + 1)%Z ->
  (n * p - m) / (m + 1) <= Q n t c T (m + 1) <= n * p / (m + 1).

Definition kuncheva_the_pattern_of_success : Prop :=
  forall (m n r t : Z) (s : Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z /\ (0 <= r)%Z /\ (r <= t)%Z ->
  (forall j : Z, (1 <= j <= t)%Z -> (0 <= s j <= n)%Z) ->
  (\sum_(1 <= j <= t) s j = n * r)%Z ->
  (m >= 0)%Z /\ (n = 2 * m + 1)%Z ->
  (forall j : Z, (1 <= j <= t)%Z -> (s j > 0)%Z -> (s j = m + 1)%Z) ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= C n s j i <= 1)%Z) /\
  (forall i : Z, (1 <= i <= n)%Z -> (\sum_(1 <= j <= t) C n s j i = r)%Z) /\
  \sum_(1 <= j <= t) at_least (\sum_(1 <= i <= n) C n s j i) (m + 1) = n * r / (m + 1).

Definition kuncheva_the_pattern_of_failure : Prop :=
  forall (m n r t : Z) (s : Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z /\ (0 <= r)%Z /\ (r <= t)%Z ->
  (forall j : Z, (1 <= j <= t)%Z -> (0 <= s j <= n)%Z) ->
  (\sum_(1 <= j <= t) s j = n * r)%Z ->
  (m >= 0)%Z /\ (n = 2 * m + 1)%Z ->
  (forall j : Z, (1 <= j <= t)%Z -> (s j < n)%Z -> (s j = m)%Z) ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= C n s j i <= 1)%Z) /\
  (forall i : Z, (1 <= i <= n)%Z -> (\sum_(1 <= j <= t) C n s j i = r)%Z) /\
  \sum_(1 <= j <= t) at_least (\sum_(1 <= i <= n) C n s j i) (m + 1) = (n * r - m * t) / (m + 1).
