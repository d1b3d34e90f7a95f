"""How fast trackers are on this computer, side by side in one run."""
