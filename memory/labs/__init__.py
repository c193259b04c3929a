"""Side exhibits: Replay, the case review and the sandbox agent. Nothing below imports them."""
