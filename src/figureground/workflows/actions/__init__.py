"""Trajectories of videos, and training, using and evaluating an action model."""
