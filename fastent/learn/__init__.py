"""Everything that imports scikit-learn: estimators, selection, tuning, scores and model files."""
