import type { ComponentProps } from "react";

interface Props extends ComponentProps<"button"> {
  isOn: boolean;
  onSwitch: (isOn: boolean) => void;
}

export function Switch({ isOn, onSwitch, ...rest }: Props) {
  return <button {...rest} type="button" role="switch" aria-checked={isOn} onClick={() => onSwitch(!isOn)} />;
}

/** A switch laid out like a setting, for what is not one. */
export function SwitchField({ id, label, help, ...rest }: Props & { label: string; help: string }) {
  return (
    <div className="field for-switch">
      <div className="field-name">
        <label htmlFor={id}>{label}</label>
        <p className="hint">{help}</p>
      </div>
      <Switch id={id} {...rest} />
    </div>
  );
}
