"""The parameters of greatest likelihood: find a peak, certify it, and prove that none is higher."""
