"""From a sample or a mean to a model, and on to what comes next: fit, calibrate and predict."""
