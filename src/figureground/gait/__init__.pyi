from .discriminant import RegularisedDiscriminant as RegularisedDiscriminant
from .gallery import Candidate as Candidate
from .gallery import Gallery as Gallery
from .paper import leg_region as leg_region
from .walkers import Walker as Walker
from .walks import Walk as Walk
from .walks import find_walks as find_walks
