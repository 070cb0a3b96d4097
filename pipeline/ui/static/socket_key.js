(() => {
  const key = localStorage.getItem("glassrag-key");
  if (!key) location.replace("$path");
  window.WebSocket = class extends WebSocket {
    constructor(url, protocols = []) {
      super(url, [protocols, "$protocol" + key].flat());
    }
  };
})();
