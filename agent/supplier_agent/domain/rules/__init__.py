"""The rules, their facts, the gate and its assessment."""
