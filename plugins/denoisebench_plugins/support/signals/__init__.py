"""What the denoisers of 1-D signals share: penalties, risk estimates and Viterbi paths."""
