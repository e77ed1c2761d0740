"""The learner of Dunn (2018): thresholds on association measures, chosen by tabu search."""
