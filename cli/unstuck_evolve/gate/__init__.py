"""`evolve gate`: whether the evidence shows that a candidate is better."""
