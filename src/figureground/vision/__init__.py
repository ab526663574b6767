"""What several capabilities share: resampling and camera motion."""
