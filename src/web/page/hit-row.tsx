import type { HTMLAttributes } from 'react';
import type { Hit } from '../model.ts';
import { Badge } from './widgets.tsx';

export function hitRow({ icon, label, detail, group }: Hit): HTMLAttributes<HTMLDivElement> {
  return {
    title: label,
    children: (
      <>
        <Badge icon={icon} />
        <span className="label">{label}</span>
        <span className="detail">{detail}</span>
        <span className="group">{group}</span>
      </>
    ),
  };
}
