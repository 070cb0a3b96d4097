(() => {
  const key = localStorage.getItem("glassrag-key");
  if ($has_pass && !key) location.replace("$path");
  const leaveIfSignedOut = async () => {
    const reply = await fetch("/_stcore/host-config").catch(() => null);
    if (reply?.status === 401) location.reload();
  };
  window.WebSocket = class extends WebSocket {
    constructor(url, protocols = []) {
      super(url, $has_pass ? [protocols, "$protocol" + key].flat() : protocols);
      this.addEventListener("close", leaveIfSignedOut);
    }
  };
})();
