"""A real nginx on loopback, with HTTPS, in front of some replicas at /lab."""

import subprocess
import time
from contextlib import contextmanager

CONFIG = """
daemon off;
master_process off;
pid {folder}/nginx.pid;
events {{}}
http {{
  access_log off;
  {temporary}
  upstream lab {{ server 127.0.0.1:{first}; server 127.0.0.1:{second} backup; }}
  server {{
    listen 127.0.0.1:{port} ssl;
    ssl_certificate {folder}/cert.pem;
    ssl_certificate_key {folder}/key.pem;
    location = /course {{
      default_type text/html;
      return 200 '<iframe src="{url}/long_term" width="1260" height="700"></iframe>';
    }}
    location /lab {{
      proxy_pass http://lab;
      proxy_http_version 1.1;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection upgrade;
    }}
  }}
}}
"""


@contextmanager
def nginx(folder, port, url, first, second):
    """It passes on no Host header, as the least helpful proxies do not."""
    files = ["-keyout", folder / "key.pem", "-out", folder / "cert.pem"]
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    subprocess.run(
        [*request, "-subj", "/CN=lab", *files], check=True, capture_output=True
    )
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = " ".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(CONFIG.format(**locals()))
    command = ["nginx", "-e", folder / "errors.log", "-c", folder / "nginx.conf"]
    with subprocess.Popen(command) as process:
        try:
            while process.poll() is None and not (folder / "nginx.pid").exists():
                time.sleep(0.02)
            yield
        finally:
            process.terminate()
