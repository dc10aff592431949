"""What happens during a pass: probing, profiles, saving, and showing progress."""
