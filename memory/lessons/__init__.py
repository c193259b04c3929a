"""Scripts: lines of real input that Overview and Compare can play."""
