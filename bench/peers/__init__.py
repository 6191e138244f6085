"""What a capable user would write in place of warpmill."""
