"""From a `Run` to averages, rankings, gaps and verdicts: numbers, and no words."""
