from .classifier import ActionClassifier as ActionClassifier
from .extraction import FrameTrajectories as FrameTrajectories
from .extraction import extract_trajectories as extract_trajectories
from .extraction import stream_trajectories as stream_trajectories
from .settings import Settings as Settings
from .storage import load_trajectories as load_trajectories
from .trajectories import Trajectories as Trajectories
