"""Fails unless the given address, or else this container's kgrec, answers with success."""

import os
import sys
from urllib.request import ProxyHandler, Request, build_opener

url = sys.argv[1] if sys.argv[1:] else f"http://127.0.0.1:{os.environ['KGREC_PORT']}/health"
token = os.environ.get("KGREC_TOKEN")
request = Request(url, headers={"Authorization": f"Bearer {token}"} if token else {})
build_opener(ProxyHandler({})).open(request, timeout=20).close()
