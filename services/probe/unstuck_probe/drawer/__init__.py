"""The parts of drawing a round: passages of a turn, the skill index, and the text of a line."""
