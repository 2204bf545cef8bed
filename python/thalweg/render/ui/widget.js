// Shows the kernel's frames and sends it the pointer's strokes. One request is out at a time.
const PIXELS_A_NOTCH = 100;
const PIXELS_A_CLICK = 4;

function element(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function render({ model, el }) {
  const setup = model.get("setup");
  const asker = Math.random();
  const root = element(el, "div", { className: "thalweg-view" });
  const [width, height] = setup.size;
  const canvas = element(root, "canvas", { width, height, tabIndex: 0, hidden: true });
  const bar = element(root, "div", { className: "thalweg-bar" });
  const play = element(bar, "button", { textContent: "Play", hidden: !setup.canPlay });
  const push = element(bar, "button", { textContent: "Push", hidden: !setup.canPush });
  const reset = element(bar, "button", { textContent: "Reset camera" });
  const caption = element(bar, "span", { className: "thalweg-caption" });
  let hint = "drag: orbit · wheel: zoom";
  if (setup.canPush) hint += " · right drag: push";
  if (setup.canDrop) hint += " · click: dye";
  element(bar, "span", { className: "thalweg-hint", textContent: hint });
  const hider = element(root, "style");

  let events = [];
  let stroke = null;
  let press = null;
  let isWaiting = false;
  let isSettled = false;
  let isVisible = true;

  function request() {
    if (isWaiting || !isVisible || (isSettled && events.length === 0)) return;
    isWaiting = true;
    model.send({ asker, events, held: stroke !== null });
    events = [];
  }

  // While a frame is awaited, strokes of one kind merge.
  function queue(event) {
    const last = events.at(-1);
    if (last?.kind === event.kind && event.end) last.end = event.end;
    else if (last?.kind === event.kind && event.notches) last.notches += event.notches;
    else if (last?.kind !== "wake" || event.kind !== "wake") events.push(event);
    request();
  }

  async function receive(reply, buffers) {
    if (reply.wake) return queue({ kind: "wake" });
    if (reply.asker !== asker) return;
    if (buffers?.length) {
      const frame = await createImageBitmap(new Blob([buffers[0]], { type: "image/jpeg" }));
      canvas.getContext("2d").drawImage(frame, 0, 0);
      frame.close();
      canvas.hidden = false;
      hider.textContent = `.${setup.still} { display: none !important; }`;
    }
    caption.textContent = reply.caption;
    play.textContent = reply.playing ? "Pause" : "Play";
    isSettled = reply.settled;
    // A hidden tab gets no animation frames, and so asks for none.
    requestAnimationFrame(() => {
      isWaiting = false;
      request();
    });
  }

  function placeOf(event) {
    const box = canvas.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
  }

  function toolFor(event) {
    if (event.button === 2 || event.shiftKey) return "push";
    if (event.button === 1 || event.ctrlKey) return "pan";
    return push.ariaPressed === "true" ? "push" : "orbit";
  }

  canvas.onpointerdown = (event) => {
    event.preventDefault();
    // The click that gives the view the focus drops no dye.
    press = canvas.matches(":focus") && toolFor(event) === "orbit" ? event : null;
    canvas.focus({ preventScroll: true });
    canvas.setPointerCapture(event.pointerId);
    stroke = { kind: toolFor(event), end: placeOf(event) };
  };
  canvas.onpointermove = (event) => {
    if (!stroke) return;
    const strayed = press && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
    if (strayed > PIXELS_A_CLICK) press = null;
    stroke = { kind: stroke.kind, start: stroke.end, end: placeOf(event) };
    queue({ ...stroke });
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (press && setup.canDrop && event.type === "pointerup") {
      events.push({ kind: "click", place: placeOf(press) });
    }
    stroke = press = null;
    isSettled = false;
    request();
  };
  canvas.oncontextmenu = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  // The wheel zooms only after a click, so that the notebook scrolls past the view.
  canvas.onwheel = (event) => {
    if (!canvas.matches(":focus")) return;
    event.preventDefault();
    const notches = event.deltaMode ? event.deltaY / 3 : event.deltaY / PIXELS_A_NOTCH;
    if (notches) queue({ kind: "zoom", notches: -notches });
  };
  canvas.dataset.lmSuppressShortcuts = "true";
  canvas.onkeydown = (event) => {
    const kind = { " ": "play", r: "reset" }[event.key];
    if (!kind) return;
    event.preventDefault();
    event.stopPropagation();
    queue({ kind });
  };
  play.onclick = () => queue({ kind: "play" });
  reset.onclick = () => queue({ kind: "reset" });
  push.onclick = () => (push.ariaPressed = String(push.ariaPressed !== "true"));

  const watcher = new IntersectionObserver((entries) => {
    isVisible = entries.at(-1).isIntersecting;
    request();
  });
  watcher.observe(root);
  model.on("msg:custom", receive);
  request();
  return () => {
    isVisible = false;
    watcher.disconnect();
    model.off("msg:custom", receive);
    root.remove();
  };
}

export default { render };
