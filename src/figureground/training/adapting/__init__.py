"""The self-supervised stage: adapting a matting model to unlabelled footage."""
