"""Test inputs whose right answer is known, made in the scratch folder and kept between runs.

Published figures rest on these exact pixels. The order of the random draws is part of them.
"""
