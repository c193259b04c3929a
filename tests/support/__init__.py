from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
FORMATS = ROOT / "tests" / "formats"
