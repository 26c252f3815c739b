"""Rules with holes: finding them in corrections, judging them, and applying them. No I/O."""
