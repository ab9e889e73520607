(** The game-theoretic strong law of large numbers.

    Account k opens in round k with weight 2^-(k+1), and stakes the fractions +-2^-(k+1) of
    its two halves. If the mean residual does not tend to 0, some half is unbounded, and so
    is the mixture. Banking part of the winnings then turns "unbounded" into "tends to
    infinity". Every quantity is a function of the list of past (p, y), latest first. *)

From Coq Require Import Classical List.
From K29 Require Import Basics.

Definition history : Type := list (R * R).

(** * The mixture of accounts *)

Definition weight (k : nat) : R := (/ 2) ^ S k.

Fixpoint account (k : nat) (e : R) (h : history) : R :=
  match h with
  | nil => 1
  | (p, y) :: h => if le_dec k (length h) then account k e h * (1 + e * (y - p)) else 1
  end.

Definition balance (h : history) (k : nat) : R :=
  weight k * (account k (weight k) h + account k (- weight k) h) / 2.

(** The capital of the open accounts, plus the cash reserved for the others. *)
Definition mixture (h : history) : R := sum (length h) (balance h) + (/ 2) ^ length h.

Definition mixture_stake (h : history) : R := sum (S (length h))
  (fun k => weight k ^ 2 * (account k (weight k) h - account k (- weight k) h) / 2).

Lemma weight_bounds k : 0 < weight k <= / 2.
Proof. unfold weight. induction k; simpl in *; lra. Qed.

Lemma account_unopened k e h : (length h <= k)%nat -> account k e h = 1.
Proof. destruct h as [| [p y] h]; simpl; [| destruct le_dec]; trivial. lia. Qed.

Lemma mixture_step p y h : mixture ((p, y) :: h) = mixture h + mixture_stake h * (y - p).
Proof.
  unfold mixture, mixture_stake. simpl length.
  assert (E : sum (length h) (balance h) + (/ 2) ^ length h =
              sum (S (length h)) (balance h) + (/ 2) ^ S (length h)).
  { simpl. unfold balance at 3. rewrite !account_unopened by lia. unfold weight. simpl. lra. }
  rewrite E, (Rmult_comm _ (y - p)), <- sum_scal.
  rewrite Rplus_assoc, (Rplus_comm (_ ^ _)), <- Rplus_assoc, <- sum_plus. f_equal.
  apply sum_ext. intros k Hk. unfold balance. simpl. destruct le_dec; [field | lia].
Qed.

(** From exp(-v) >= 1 - v at v = u - 2 u^2. *)
Lemma exp_le_one_plus u : - / 2 <= u -> exp (u - 2 * u ^ 2) <= 1 + u.
Proof.
  intros Hu. set (v := u - 2 * u ^ 2).
  assert (1 <= (1 + u) * (1 - v)) by (unfold v; pose proof (pow2_ge_0 u); nra).
  assert (1 <= (1 + u) * exp (- v)) by (pose proof (exp_ineq1_le (- v)); nra).
  apply Rmult_le_reg_r with (exp (- v)); [apply exp_pos |].
  now rewrite <- exp_plus, Rplus_opp_r, exp_0.
Qed.

Lemma exp_monotone a b : a <= b -> exp a <= exp b.
Proof. intros [H%exp_increasing | ->]; lra. Qed.

(** * Banking

    Sceptic holds a share of the mixture. Whenever it is worth 1, half of it is sold
    permanently. [sell] acts before each round on the pair (bank, share). *)
Definition sell (state : R * R) (price : R) : R * R :=
  let (bank, share) := state in
  if Rle_dec 1 (share * price) then (bank + share * price / 2, share / 2) else state.

Fixpoint portfolio (h : history) : R * R :=
  match h with nil => (0, 1) | _ :: h => sell (portfolio h) (mixture h) end.

Definition sceptic : strategy R :=
  fun h _ => snd (sell (portfolio h) (mixture h)) * mixture_stake h.

Section Game.
  Context (p y : nat -> R) (legal : forall n, in01 (p n) /\ label (y n)).

  Let H n : history := past n (fun i => (p i, y i)).
  Let total n := sum n (fun i => y i - p i).
  Let M n := mixture (H n).
  Let bank n := fst (portfolio (H n)).
  Let share n := snd (portfolio (H n)).

  Lemma residual_bounds n : -1 <= y n - p n <= 1.
  Proof. destruct (legal n) as [[] []]; lra. Qed.

  (** The term [Nat.min k n] bounds the residuals of the rounds before the account opens. *)
  Lemma account_grows k e n : - / 2 <= e <= / 2 ->
    exp (e * total n - 2 * e ^ 2 * INR n - INR (Nat.min k n)) <= account k e (H n).
  Proof.
    intros He. assert (small : forall i, - / 2 <= e * (y i - p i) <= / 2)
      by (intros i; pose proof (residual_bounds i); nra).
    induction n.
    - rewrite Nat.min_0_r. simpl account. rewrite <- exp_0. apply exp_monotone.
      unfold total; simpl; lra.
    - specialize (small n). assert (length (H n) = n) by apply past_length.
      rewrite S_INR. change (total (S n)) with (total n + (y n - p n)).
      simpl account. fold (H n). destruct le_dec as [open | closed].
      + rewrite Nat.min_l in * by lia.
        eapply Rle_trans; [| apply Rmult_le_compat; [| | exact IHn | apply exp_le_one_plus, small]];
          try apply Rlt_le, exp_pos.
        rewrite <- exp_plus. apply exp_monotone.
        assert ((y n - p n) ^ 2 <= 1) as square by (pose proof (residual_bounds n); nra).
        apply (Rmult_le_compat_l _ _ _ (pow2_ge_0 e)) in square. lra.
      + rewrite account_unopened in IHn by lia.
        rewrite Nat.min_r in * by lia. rewrite S_INR.
        eapply Rle_trans; [apply exp_monotone | exact IHn]. pose proof (pow2_ge_0 e). lra.
  Qed.

  Lemma accounts_positive k n : 0 < account k (weight k) (H n) /\ 0 < account k (- weight k) (H n).
  Proof.
    pose proof (weight_bounds k).
    split; (eapply Rlt_le_trans; [apply exp_pos | apply account_grows; lra]).
  Qed.

  Lemma balance_nonneg n k : 0 <= balance (H n) k.
  Proof. unfold balance. pose proof (accounts_positive k n). pose proof (weight_bounds k). nra. Qed.

  Lemma mixture_nonneg n : 0 <= M n.
  Proof.
    apply Rplus_le_le_0_compat; [apply sum_nonneg; auto using balance_nonneg | apply pow_le; lra].
  Qed.

  Lemma mixture_lower_bound k n : (k < n)%nat ->
    weight k * (weight k * Rabs (total n) - 2 * weight k ^ 2 * INR n - INR k) / 2 <= M n.
  Proof.
    intros Hk. pose proof (weight_bounds k) as Hw. apply Rle_trans with (balance (H n) k).
    - apply Rmult_le_compat_r, Rmult_le_compat_l; [lra | lra |].
      pose proof (accounts_positive k n).
      pose proof (Rle_trans _ _ _ (exp_ineq1_le _) (account_grows k (weight k) n ltac:(lra))).
      pose proof (Rle_trans _ _ _ (exp_ineq1_le _) (account_grows k (- weight k) n ltac:(lra))).
      rewrite Nat.min_l in * by lia. split_Rabs; lra.
    - unfold M, mixture. replace (length (H n)) with n by (symmetry; apply past_length).
      pose proof (term_le_sum n _ k (fun j _ => balance_nonneg n j) Hk).
      pose proof (pow_le (/ 2) n). lra.
  Qed.

  (** If the mixture stays below C, then |total| <= 2 weight k * n + constant, for every k. *)
  Lemma bounded_unbiased C n0 : (forall n, (n0 <= n)%nat -> M n <= C) ->
    is_lim_seq (fun N => mean N (fun n => y n - p n)) 0.
  Proof.
    intros bounded. apply is_lim_seq_spec. intros [eps He]. simpl.
    destruct (pow_lt_1_zero (/ 2) ltac:(split_Rabs; lra) (eps / 4) ltac:(lra)) as [k small].
    specialize (small (S k) ltac:(lia)). apply Rabs_def2 in small as [small _].
    fold (weight k) in small. pose proof (weight_bounds k) as [Hw _].
    pose (c := (2 * C / weight k + INR k) / weight k).
    destruct (INR_unbounded (c / (eps / 2))) as [n1 late]. exists (S (k + n0 + n1)). intros n Hn.
    pose proof (lt_0_INR n ltac:(lia)). pose proof (le_INR n1 n ltac:(lia)).
    assert (c < INR n * (eps / 2)) by (apply (Rlt_div_l c); lra).
    assert (Rabs (total n) - 2 * weight k * INR n <= c) as linear.
    { pose proof (Rle_trans _ _ _ (mixture_lower_bound k n ltac:(lia)) (bounded n ltac:(lia))).
      apply Rle_div_r; [lra |]. apply Rle_minus_l, Rle_div_r; lra. }
    unfold mean. rewrite Rminus_0_r, Rabs_div, (Rabs_pos_eq (INR n)) by lra.
    apply Rlt_div_l; [lra |]. fold (total n). nra.
  Qed.

  Lemma portfolio_step n :
    1 <= share n * M n /\ bank (S n) = bank n + share n * M n / 2 /\ share (S n) = share n / 2 \/
    share n * M n < 1 /\ bank (S n) = bank n /\ share (S n) = share n.
  Proof.
    unfold bank, share, M. simpl. fold (H n). destruct (portfolio (H n)). simpl.
    destruct Rle_dec; simpl; lra.
  Qed.

  Lemma portfolio_positive n : 0 <= bank n /\ 0 < share n.
  Proof. induction n; [unfold bank, share; simpl | pose proof (portfolio_step n)]; lra. Qed.

  Lemma capital_split n : capital (play sceptic p y) p y n = bank n + share n * M n.
  Proof.
    unfold capital. induction n; [unfold bank, share, M, mixture; simpl; lra |].
    simpl sum. rewrite <- Rplus_assoc, IHn.
    change (play sceptic p y n) with (share (S n) * mixture_stake (H n)).
    change (M (S n)) with (mixture ((p n, y n) :: H n)). rewrite mixture_step. fold (M n).
    destruct (portfolio_step n) as [(_ & -> & ->) | (_ & -> & ->)]; field.
  Qed.

  Lemma bank_le_capital n : bank n <= capital (play sceptic p y) p y n.
  Proof.
    rewrite capital_split. pose proof (portfolio_positive n). pose proof (mixture_nonneg n). nra.
  Qed.

  Lemma bank_dichotomy n m : (n <= m)%nat ->
    bank n + / 2 <= bank m \/ bank m = bank n /\ share m = share n.
  Proof. induction 1; [| pose proof (portfolio_step m)]; lra. Qed.

  (** Until the next sale the share is constant, so an unbounded mixture forces a sale. *)
  Lemma bank_unbounded : (forall C n, exists m, (n <= m)%nat /\ C < M m) ->
    forall j, exists n, INR j / 2 <= bank n.
  Proof.
    intros unbounded. induction j as [| j [n Hn]]; [exists O; unfold bank; simpl; lra |].
    destruct (unbounded (1 / share n) n) as (m & Hm & high). exists (S m). rewrite S_INR.
    apply Rlt_div_l in high; [| apply portfolio_positive]. pose proof (portfolio_step m) as step.
    destruct (bank_dichotomy n m Hm) as [| [? E]]; [| rewrite E in step]; lra.
  Qed.

  Lemma bias_or_capital_limit : is_lim_seq (fun N => mean N (fun n => y n - p n)) 0 \/
                           is_lim_seq (capital (play sceptic p y) p y) p_infty.
  Proof.
    destruct (classic (exists C n0, forall n, (n0 <= n)%nat -> M n <= C)) as [(C & n0 & B) | U].
    - left. exact (bounded_unbiased C n0 B).
    - right. apply is_lim_seq_spec. intros goal. destruct (INR_unbounded (2 * goal)) as [j Hj].
      destruct bank_unbounded with j as [n Hn].
      + intros C n. apply NNPP. intros never. apply U. exists C, n. intros m Hm.
        apply Rnot_lt_le. eauto.
      + exists n. intros m Hm%bank_dichotomy. pose proof (bank_le_capital m). lra.
  Qed.
End Game.

Theorem strong_law : strong_law_statement.
Proof.
  exists sceptic. intros p y legal K. split; [| now apply bias_or_capital_limit].
  intros n. eapply Rle_trans; [apply portfolio_positive | now apply bank_le_capital].
Qed.
