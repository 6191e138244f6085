// A field that holds arrays under names that the user chooses. Each member is a field of its own, such as grids.u. The
// group's own value gives many at once: an NPZ file, or a JSON object.
import { button, element } from "./dom.js";
import { FormField } from "./field.js";

/** @typedef {import("./api.js").Field} Field */

export const ARCHIVE_ENDING = /\.npz(\.gz)?$/i;

export class GroupField extends FormField {
  /**
   * @param {string} name @param {Field} schema @param {() => void} onChange
   * @param {(name: string, schema: Field) => FormField} makeMember
   */
  constructor(name, schema, onChange, makeMember) {
    super(name, schema, false, onChange);
    this.makeMember = makeMember;
    this.control.setAttribute("placeholder", "Drop an NPZ file, or files named after their arrays");
    this.newName = element("input", {
      "aria-label": `Name of a new array in ${name}`,
      placeholder: "a name, such as mask",
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
    });
    this.newName.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.ctrlKey || event.metaKey) return;
      event.preventDefault(); // or the form would be sent
      this.addTypedName();
    });
    const add = button("Add", () => this.addTypedName(), { "aria-label": `Add an array to ${name}` });
    this.adder = element("div", { class: "row" }, this.newName, add);
    this.node = element("div", { class: "field group" }, this.node, this.adder);
  }

  addTypedName() {
    const name = this.newName.value.trim();
    this.newName.value = "";
    (name ? this.member(name) : this.newName).focus();
  }

  /**
   * It is added if it is new. The server judges its name.
   * @param {string} ownName without the group's
   */
  member(ownName) {
    const name = `${this.name}.${ownName}`;
    const known = this.members.find((each) => each.name === name);
    if (known) return known;
    const member = this.makeMember(name, { ...this.schema.additionalProperties, "x-href": this.schema["x-href"] });
    const remove = () => {
      this.members = this.members.filter((each) => each !== member);
      member.node.remove();
      this.onChange();
      this.newName.focus();
    };
    member.node.firstElementChild?.append(button("Delete", remove, { "aria-label": `Delete ${name}` }));
    this.members.push(member);
    this.adder.before(member.node);
    return member;
  }

  /**
   * Any file but an NPZ is one array. It takes the name that has been typed, or else its own: mask for mask.png, and u
   * for a result's grids.u.npy.
   * @param {File} file @returns {FormField}
   */
  fieldFor(file) {
    if (ARCHIVE_ENDING.test(file.name)) return this;
    const stem = file.name.replace(/(\.\w+)?(\.gz)?$/i, "").split(".").at(-1) ?? "";
    const name = this.newName.value.trim() || stem.replace(/\W/g, "_").replace(/^(?=\d|$)/, "_");
    this.newName.value = "";
    return this.member(name);
  }

  /** @param {string} name @override */
  owns(name) {
    return name === this.name || name.startsWith(`${this.name}.`);
  }

  /**
   * The members may come in an object under the group's name, or each under its whole name.
   * @param {[string, unknown][]} request @override
   */
  fill(request, isExample = false) {
    for (const member of this.members.splice(0)) member.node.remove();
    this.set(undefined);
    for (const [name, value] of request.filter(([name]) => this.owns(name))) {
      if (name !== this.name) this.member(name.slice(this.name.length + 1)).set(value, isExample);
      else if (value?.constructor !== Object) this.set(value, isExample);
      else for (const [ownName, array] of Object.entries(value)) this.member(ownName).set(array, isExample);
    }
  }
}
