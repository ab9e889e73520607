(** The lagged Forecaster: the sum of residuals telescopes to the last label minus 1/2. *)

From K29 Require Import Basics.

Lemma telescope y N : sum N (fun n => y n - lagged y n) = lagged y N - 1 / 2.
Proof. induction N; simpl; lra. Qed.

Lemma lagged_in01 y n : (forall n, label (y n)) -> in01 (lagged y n).
Proof. intros H. unfold in01. destruct n; simpl; [| destruct (H n)]; lra. Qed.

Theorem lagged_forecaster : lagged_forecaster_statement.
Proof.
  intros y N Hy. split.
  - rewrite telescope. destruct (lagged_in01 y N Hy). apply Rabs_le. lra.
  - intros n _. split; [now apply lagged_in01 |]. split; trivial.
    (* For the kernel 1, S_n(p) = y_(n-1) - p, and the lagged forecast is its root. *)
    unfold k29_stake, original_stake, residual. rewrite sum_scal, telescope.
    apply Rmax_lub; nra.
Qed.
