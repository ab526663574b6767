"""The empty scene, from footage that never shows it empty."""
