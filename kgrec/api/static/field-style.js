// The look of <kgrec-field>. As a constructed sheet, it needs nothing of the host page's security policy.

export const sheet = new CSSStyleSheet();
sheet.replaceSync(`
  :host {
    display: block;
    --_accent: var(--kgrec-accent, light-dark(#0f766e, #5eead4));
    --_warning: var(--kgrec-warning, light-dark(#9a4a07, #fbbf24));
    --_surface: var(--kgrec-surface, Canvas);
    --_border: var(--kgrec-border, color-mix(in srgb, currentColor 45%, transparent));
    --_muted: color-mix(in srgb, currentColor 70%, transparent);
    --_tint: color-mix(in srgb, var(--_accent) 12%, transparent);
  }
  * { box-sizing: border-box; }
  :host([hidden]), [hidden] { display: none !important; }
  label { display: block; margin-bottom: .3em; font-size: .9em; font-weight: 600; overflow-wrap: anywhere; }
  :host([required]) label::after { content: " *" / ""; color: var(--_warning); }
  .box {
    position: relative; display: flex; align-items: center;
    border: 1px solid var(--_border); border-radius: 8px; background: var(--_surface);
  }
  :host(:state(unlikely)) .box { border-color: var(--_warning); box-shadow: 0 0 0 1px var(--_warning); }
  .box:focus-within { outline: 2px solid var(--_accent); outline-offset: -1px; }
  input { flex: 1; min-width: 0; padding: .5em .75em; border: 0; outline: 0; background: none; color: inherit; font: inherit; }
  .term {
    padding: .1em .5em; border-radius: 5px; background: var(--_tint); color: var(--_accent);
    font-size: .75em; font-weight: 600; white-space: nowrap;
  }
  .box > .term { max-width: 45%; margin-right: .75em; overflow: hidden; text-overflow: ellipsis; }
  .list {
    position: absolute; z-index: 10; inset: calc(100% + 5px) -1px auto; max-height: min(23em, 50vh); overflow-y: auto; padding: 4px;
    border: 1px solid color-mix(in srgb, var(--_border) 50%, transparent); border-radius: 10px;
    background: var(--_surface); box-shadow: 0 12px 32px #0003; scroll-margin: 1em;
  }
  [role=option] {
    display: grid; grid-template-columns: 1fr auto auto; gap: 0 .7em; align-items: center;
    padding: .4em .65em; border-radius: 6px; cursor: pointer; overflow-wrap: anywhere;
  }
  [role=option]:hover, [aria-selected=true] { background: var(--_tint); }
  [aria-selected=true] { outline: 1px solid var(--_accent); outline-offset: -1px; }
  [role=option] .term { margin-left: .6em; text-transform: uppercase; }
  .bar { width: 4em; height: 5px; border-radius: 3px; background: linear-gradient(90deg, var(--_accent) var(--share), var(--_tint) 0); }
  .score { min-width: 2.6em; text-align: right; font-weight: 600; font-variant-numeric: tabular-nums; }
  small { grid-column: 1 / -1; color: var(--_muted); font-size: .8em; }
  .note { min-height: 1.5em; margin-top: .25em; color: var(--_muted); font-size: .85em; overflow-wrap: anywhere; }
  :host(:state(unlikely)) .note > span { color: var(--_warning); font-weight: 600; }
  :host(:state(unlikely)) .note { margin-bottom: .6em; }
  button { padding: 0; border: 0; background: none; color: var(--_accent); font: inherit; text-align: left; cursor: pointer; }
  button:hover { text-decoration: underline; }
  .message:not(:empty) { margin-right: .5em; animation: wait .3s step-end; }
  @keyframes wait { from { position: absolute; opacity: 0; } }
`);
