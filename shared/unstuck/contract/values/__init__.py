"""What a conversation is made of, what a judge sees and proposes, and the steps that can follow."""
