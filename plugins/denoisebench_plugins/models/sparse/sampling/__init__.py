"""The posterior mean above first order, by Markov chain Monte Carlo."""
