"""The probe service: has a judge read each turn and draw each round, and commits what the contract makes of it."""
